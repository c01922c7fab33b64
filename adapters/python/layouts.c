#include "adapters/python/layouts.h"

#define ALWAYS_RECYCLED " float slice _contextvars.Context "

/* clang-format off */
static const python_layout layouts[] = {
    {10, .thread_frame = 24, .thread_call = 48, .call_previous = 8,
     .frame_previous = 24, .frame_code = 32, .frame_position = 96, .frame_locals = 352,
     .code_size = 176, .code_file = 104, .code_name = 112, .code_first_line = 40, .code_lines = 120,
     .code_local_names = 72, .code_cell_names = 88,
     .ascii_size = 48, .compact_str_size = 72, .tuple_items = 24, .module_dict = 16,
     .type_shared_keys = 872, .smallest_keys_size = 168,
     .recycled_types = ALWAYS_RECYCLED "Context frame "},
    {11, .thread_call = 56, .call_frame = 8, .call_previous = 16,
     .frame_previous = 48, .frame_code = 32, .frame_position = 56, .frame_is_entry = 68,
     .frame_owner = 69, .frame_locals = 72,
     .code_size = 184, .code_file = 112, .code_name = 128, .code_first_line = 72, .code_lines = 136,
     .code_first_traceable = 168, .code_local_names = 96,
     .ascii_size = 48, .compact_str_size = 72, .tuple_items = 24, .module_dict = 16,
     .type_shared_keys = 872, .smallest_keys_size = 120,
     .recycled_types = ALWAYS_RECYCLED},
    {12, .thread_call = 56, .call_frame = 0, .call_previous = 8,
     .frame_previous = 8, .frame_code = 0, .frame_position = 56, .frame_owner = 70, .frame_locals = 72,
     .code_size = 192, .code_file = 112, .code_name = 128, .code_first_line = 68, .code_lines = 136,
     .code_first_traceable = 176, .code_local_names = 96,
     .ascii_size = 40, .compact_str_size = 56, .tuple_items = 24, .module_dict = 16,
     .type_shared_keys = 880, .smallest_keys_size = 120, .dict_watchers = 0xff,
     .recycled_types = ALWAYS_RECYCLED},
    {13, .thread_frame = 72,
     .frame_previous = 8, .frame_code = 0, .frame_position = 56, .frame_owner = 70, .frame_locals = 72,
     .code_size = 200, .code_file = 112, .code_name = 128, .code_first_line = 68, .code_lines = 136,
     .code_first_traceable = 184, .code_local_names = 96,
     .ascii_size = 40, .compact_str_size = 56, .tuple_items = 24, .module_dict = 16,
     .type_shared_keys = 880, .smallest_keys_size = 120, .dict_watchers = 0xff,
     .recycled_types = ALWAYS_RECYCLED},
    {14, .thread_frame = 72,
     .frame_previous = 8, .frame_code = 0, .frame_position = 56, .frame_owner = 74, .frame_locals = 80,
     .code_size = 208, .code_file = 112, .code_name = 128, .code_first_line = 68, .code_lines = 136,
     .code_first_traceable = 192, .code_local_names = 96,
     .ascii_size = 40, .compact_str_size = 56, .tuple_items = 32, .module_dict = 16,
     .type_shared_keys = 880, .smallest_keys_size = 120, .dict_watchers = 0xff,
     .recycled_types = ALWAYS_RECYCLED "int range range_iterator list_iterator tuple_iterator method "
                       "builtin_function_or_method builtin_method "},
};
/* clang-format on */

const python_layout *layout_of_python(int major_version, int minor_version) {
    for (size_t i = 0; major_version == 3 && i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].minor_version == minor_version) {
            return &layouts[i];
        }
    }
    return NULL;
}
