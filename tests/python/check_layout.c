/* Compiled against a real Python's headers. Prints what adapters/python/layouts.h has wrong. */
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_moduleobject.h>
#include <structmember.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#endif
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#endif

#include "adapters/python/layouts.h"

static int compared, wrong;

static void compare(const char *what, size_t ours, size_t real) {
    compared++;
    if (ours != real) {
        wrong++;
        printf("%s is %zu, not %zu\n", what, real, ours);
    }
}

#define SAME(ours, real) compare(#ours, ours, real)
#define AT(field, type, real) compare(#field, layout->field, offsetof(type, real))
#define FIELD(ours, field, type, real) SAME(offsetof(ours, field), offsetof(type, real))

static void compare_shared(void) {
    FIELD(py_object, type, PyObject, ob_type);
    FIELD(py_member, kind, PyMemberDef, type);
    FIELD(py_member, offset, PyMemberDef, offset);
    SAME(sizeof(py_member), sizeof(PyMemberDef));
    SAME(MEMBER_OBJECT, T_OBJECT);
    SAME(MEMBER_SLOT, T_OBJECT_EX);
    FIELD(py_type, name, PyTypeObject, tp_name);
    FIELD(py_type, basic_size, PyTypeObject, tp_basicsize);
    FIELD(py_type, item_size, PyTypeObject, tp_itemsize);
    FIELD(py_type, dealloc, PyTypeObject, tp_dealloc);
    FIELD(py_type, flags, PyTypeObject, tp_flags);
    FIELD(py_type, traverse, PyTypeObject, tp_traverse);
    FIELD(py_type, members, PyTypeObject, tp_members);
    FIELD(py_type, base, PyTypeObject, tp_base);
    FIELD(py_type, dict, PyTypeObject, tp_dict);
    FIELD(py_type, dict_offset, PyTypeObject, tp_dictoffset);
    SAME(sizeof(py_type), offsetof(PyTypeObject, tp_vectorcall) + sizeof(void *));
    SAME(TYPE_IS_ON_HEAP, Py_TPFLAGS_HEAPTYPE);
    SAME(TYPE_IS_READY, Py_TPFLAGS_READY);
    SAME(TYPE_IS_COLLECTED, Py_TPFLAGS_HAVE_GC);
    SAME(TYPE_IS_INT, Py_TPFLAGS_LONG_SUBCLASS);
    SAME(TYPE_IS_LIST, Py_TPFLAGS_LIST_SUBCLASS);
    SAME(TYPE_IS_TUPLE, Py_TPFLAGS_TUPLE_SUBCLASS);
    SAME(TYPE_IS_BYTES, Py_TPFLAGS_BYTES_SUBCLASS);
    SAME(TYPE_IS_STR, Py_TPFLAGS_UNICODE_SUBCLASS);
    SAME(TYPE_IS_DICT, Py_TPFLAGS_DICT_SUBCLASS);
    SAME(TYPE_IS_TYPE, Py_TPFLAGS_TYPE_SUBCLASS);
    FIELD(py_bytes, data, PyBytesObject, ob_sval);
    FIELD(py_dict, keys, PyDictObject, ma_keys);
    FIELD(py_dict, split_values, PyDictObject, ma_values);
    FIELD(py_allocator, realloc, PyMemAllocatorEx, realloc);
    SAME(sizeof(py_allocator), sizeof(PyMemAllocatorEx));
    SAME(DOMAIN_BUFFERS, PYMEM_DOMAIN_MEM);
    SAME(DOMAIN_OBJECTS, PYMEM_DOMAIN_OBJ);
    union {
        PyASCIIObject real;
        py_str ours;
    } text = {.real = {.length = 7, .state = {.kind = 4, .compact = 1, .ascii = 1}}};
    SAME(text.ours.length, 7);
    SAME(text.ours.width, 4);
    SAME(text.ours.is_compact && text.ours.is_ascii, true);
}

static void compare_objects(const python_layout *layout) {
    SAME(layout->ascii_size, sizeof(PyASCIIObject));
    SAME(layout->compact_str_size, sizeof(PyCompactUnicodeObject));
    AT(tuple_items, PyTupleObject, ob_item);
    AT(module_dict, PyModuleObject, md_dict);
    AT(type_shared_keys, PyHeapTypeObject, ht_cached_keys);
#if PY_MINOR_VERSION >= 11
    SAME(TYPE_HAS_MANAGED_DICT, Py_TPFLAGS_MANAGED_DICT);
    FIELD(py_dict_keys, log_slots, PyDictKeysObject, dk_log2_size);
    FIELD(py_dict_keys, log_index_size, PyDictKeysObject, dk_log2_index_bytes);
    FIELD(py_dict_keys, kind, PyDictKeysObject, dk_kind);
    FIELD(py_dict_keys, count, PyDictKeysObject, dk_nentries);
    FIELD(py_dict_keys, index, PyDictKeysObject, dk_indices);
    SAME(KEYS_ARE_STRINGS, DICT_KEYS_UNICODE);
    SAME(layout->smallest_keys_size, sizeof(PyDictKeysObject) + 8 + 5 * sizeof(PyDictUnicodeEntry));
#endif
#if PY_MINOR_VERSION >= 12
    SAME(TYPE_HAS_MANAGED_WEAKREFS, Py_TPFLAGS_MANAGED_WEAKREF);
    SAME(layout->dict_watchers, (1 << DICT_MAX_WATCHERS) - 1);
#endif
#if PY_MINOR_VERSION >= 13
    SAME(TYPE_HAS_INLINE_VALUES, Py_TPFLAGS_INLINE_VALUES);
    FIELD(py_inline_values, is_valid, PyDictValues, valid);
    FIELD(py_inline_values, items, PyDictValues, values);
#endif
}

static void compare_code(const python_layout *layout) {
    AT(code_file, PyCodeObject, co_filename);
    AT(code_first_line, PyCodeObject, co_firstlineno);
    AT(code_lines, PyCodeObject, co_linetable);
#if PY_MINOR_VERSION == 10
    SAME(layout->code_size, sizeof(PyCodeObject));
    AT(code_name, PyCodeObject, co_name);
    AT(code_local_names, PyCodeObject, co_varnames);
    AT(code_cell_names, PyCodeObject, co_cellvars);
#else
    AT(code_size, PyCodeObject, co_code_adaptive);
    AT(code_name, PyCodeObject, co_qualname);
    AT(code_local_names, PyCodeObject, co_localsplusnames);
    AT(code_first_traceable, PyCodeObject, _co_firsttraceable);
#endif
}

static void compare_frames(const python_layout *layout) {
#if PY_MINOR_VERSION == 10
    AT(thread_frame, PyThreadState, frame);
    AT(thread_call, PyThreadState, cframe);
    AT(call_previous, CFrame, previous);
    AT(frame_previous, PyFrameObject, f_back);
    AT(frame_code, PyFrameObject, f_code);
    AT(frame_position, PyFrameObject, f_lasti);
    AT(frame_locals, PyFrameObject, f_localsplus);
#else
    AT(frame_previous, _PyInterpreterFrame, previous);
    AT(frame_owner, _PyInterpreterFrame, owner);
    AT(frame_locals, _PyInterpreterFrame, localsplus);
    SAME(OWNED_BY_GENERATOR, FRAME_OWNED_BY_GENERATOR);
    SAME(LAST_ORDINARY_OWNER, FRAME_OWNED_BY_FRAME_OBJECT);
#endif
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    AT(thread_call, PyThreadState, cframe);
    AT(call_frame, _PyCFrame, current_frame);
    AT(call_previous, _PyCFrame, previous);
    AT(frame_code, _PyInterpreterFrame, f_code);
    AT(frame_position, _PyInterpreterFrame, prev_instr);
#endif
#if PY_MINOR_VERSION == 11
    AT(frame_is_entry, _PyInterpreterFrame, is_entry);
#endif
#if PY_MINOR_VERSION >= 13
    AT(thread_frame, PyThreadState, current_frame);
    AT(frame_code, _PyInterpreterFrame, f_executable);
    AT(frame_position, _PyInterpreterFrame, instr_ptr);
#endif
}

int main(void) {
    const python_layout *layout = layout_of_python(PY_MAJOR_VERSION, PY_MINOR_VERSION);
    compare_shared();
    compare_objects(layout);
    compare_code(layout);
    compare_frames(layout);
    printf("%d compared, %d wrong\n", compared, wrong);
    return wrong > 0;
}
