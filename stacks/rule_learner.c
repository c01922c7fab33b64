#include "stacks/rule_learner.h"

#include <dlfcn.h>
#include <errno.h>
#include <libunwind.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/chance.h"
#include "platform/libc.h"
#include "platform/os.h"
#include "platform/process.h"
#include "stacks/signing_marks.h"

struct rule_learner {
    unw_addr_space_t machine;
    __typeof__(unw_create_addr_space) *create_addr_space;
    __typeof__(unw_set_caching_policy) *set_caching_policy;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    __typeof__(unw_get_save_loc) *get_save_loc;
    __typeof__(unw_is_signal_frame) *is_signal_frame;
    int (*search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *,
                               int, void *);
};

/* The first markers stand for the registers, and the later ones for stack words. */
enum { REGISTER_MARKERS = ARCH_UNWIND_PC, WORD_MARKERS = 24, NO_MARKER = -1, MAX_READS = 1 << 20 };

/* The state of one imaginary step. */
typedef struct simulated_step {
    const rule_learner *learner;
    const code_object *object;
    uintptr_t address;
    uintptr_t function_start;
    address_range unread_instructions;
    unw_word_t readable_word; /* the latest, since each is fetched once for each of its bytes */
    bool has_unwind_data;
    int reads;
    int word_count;
    unw_word_t word_addresses[WORD_MARKERS];
} simulated_step;

/* Scattered, aligned and never a valid address. */
static unw_word_t marker(int index) {
    uint64_t state = (uint64_t)index;
    return (random_next(&state) >> 2 | UINT64_C(1) << 62) & ~UINT64_C(0xfff);
}

static int marker_near(const simulated_step *current, unw_word_t value) {
    for (int index = 0; index < REGISTER_MARKERS + current->word_count; index++) {
        int64_t distance = (int64_t)(value - marker(index));
        if (distance == (int32_t)distance) {
            return index;
        }
    }
    return NO_MARKER;
}

/* libunwind's accessors */

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *context) {
    (void)space;
    if (write || number < 0 || number > ARCH_UNWIND_PC) {
        return -UNW_EBADREG;
    }
    *value = number == ARCH_UNWIND_PC ? ((simulated_step *)context)->address : marker(number);
    return 0;
}

__attribute__((no_sanitize_address)) static int access_memory(unw_addr_space_t space,
                                                              unw_word_t address, unw_word_t *value,
                                                              int write, void *context) {
    (void)space;
    simulated_step *current = context;
    if (write || ++current->reads > MAX_READS) {
        return -UNW_EINVAL;
    }
    /* An aligned word that starts inside a segment lies within one of its pages. */
    bool is_aligned = address % sizeof *value == 0;
    if ((is_aligned && address == current->readable_word) ||
        code_object_can_read(current->object, address, is_aligned ? 1 : sizeof *value)) {
        current->readable_word = address;
        __builtin_memcpy(value, (const void *)address, sizeof *value);
        if (current->unread_instructions.end) {
            *value = without_signing_marks(&current->unread_instructions, address, *value);
        }
        return 0;
    }
    /* A word is fetched once for each of its bytes, and must be the same each time. */
    int word = 0;
    while (word < current->word_count && current->word_addresses[word] != address) {
        word++;
    }
    if (word == current->word_count) {
        if (word == WORD_MARKERS || marker_near(current, address) == NO_MARKER) {
            return -UNW_EINVAL;
        }
        current->word_addresses[current->word_count++] = address;
    }
    *value = marker(REGISTER_MARKERS + word);
    return 0;
}

/* libunwind's description of a function begins with two ranges of instructions: those that it
 * shares with other functions, and its own. */
static void note_instructions(simulated_step *current, const address_range *ranges) {
    if (ranges &&
        code_object_can_read(current->object, ranges[1].start, ranges[1].end - ranges[1].start) &&
        may_have_signing_marks(ranges[1])) {
        current->unread_instructions = ranges[1];
    }
}

static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *procedure,
                          int needs_unwind_data, void *context) {
    static const uint8_t searchable_header[] = {0x01, 0x1b, 0x03, 0x3b};
    enum { COUNT_AT = 8, TABLE_AT = 12 };
    simulated_step *current = context;
    const uint8_t *header = current->object->eh_frame_header;
    if (header && memcmp(header, searchable_header, sizeof searchable_header) == 0) {
        uint32_t count = 0;
        memcpy(&count, header + COUNT_AT, sizeof count);
        unw_dyn_info_t table = {
            .start_ip = current->object->start,
            .end_ip = current->object->end,
            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
            .u.rti = {.segbase = (unw_word_t)header,
                      .table_data = (unw_word_t)header + TABLE_AT,
                      .table_len = count},
        };
        if (current->learner->search_unwind_table(space, address, &table, procedure,
                                                  needs_unwind_data, context) == 0) {
            current->has_unwind_data = true;
            current->function_start = procedure->start_ip;
            note_instructions(current, needs_unwind_data ? procedure->unwind_info : NULL);
            return 0;
        }
    }
    return -UNW_EINVAL; /* at UNW_ENOINFO, libunwind would guess */
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *procedure, void *context) {
    (void)space, (void)procedure, (void)context;
}

static int find_dynamic_list(unw_addr_space_t space, unw_word_t *list, void *context) {
    (void)space, (void)context;
    *list = 0;
    return -UNW_ENOINFO;
}

static int access_float_register(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value,
                                 int write, void *context) {
    (void)space, (void)number, (void)write, (void)context;
    *value = 0;
    return -UNW_EBADREG;
}

/* Loading */

extern void __sanitizer_set_report_path(const char *) __attribute__((weak)); /* NOLINT */

static void *open_libunwind(void) {
    /* Without RTLD_DEEPBIND its mutex calls reach any interposer. Sanitizers abort at that flag. */
    int deep = __sanitizer_set_report_path ? 0 : RTLD_DEEPBIND;
    return dlopen(ARCH_UNWIND_LIBRARY, RTLD_NOW | RTLD_LOCAL | deep);
}

/* The first call makes libunwind open a pipe that we never use, and that would take two of the
 * host's descriptors. With other threads about, the limit cannot be touched, and only the refusal
 * of pipe2 below keeps it from that. */
static void initialize_without_pipe(const rule_learner *learner) {
    struct rlimit usual;
    uint64_t mask = os_block_signals();
    bool is_alone = libc_is_single_threaded() || process_own_thread_count() == 1;
    bool lowered = is_alone && getrlimit(RLIMIT_NOFILE, &usual) == 0 &&
                   setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}) == 0;
    learner->set_caching_policy(learner->machine, UNW_CACHE_NONE);
    if (lowered) {
        setrlimit(RLIMIT_NOFILE, &usual);
    }
    os_restore_signals(mask);
}

static int refuse(void) {
    errno = ENOSYS;
    return -1;
}

/* It also tries mincore, for a way to check addresses that we never use. A filter may kill for it.
 */
static void initialize(const rule_learner *learner) {
    const void *library = (const void *)learner->set_caching_policy;
    void *usual = process_has_inherited_filter()
                      ? libc_swap_import(library, "mincore", (void *)refuse)
                      : NULL;
    void *usual_pipe = libc_swap_import(library, "pipe2", (void *)refuse);
    initialize_without_pipe(learner);
    if (usual_pipe) {
        libc_swap_import(library, "pipe2", usual_pipe);
    }
    if (usual) {
        libc_swap_import(library, "mincore", usual);
    }
}

rule_learner *rule_learner_load(void) {
    struct {
        unw_accessors_t known;
        void *added_by_later_versions[8];
    } accessors = {.known = {.find_proc_info = find_procedure,
                             .put_unwind_info = release_procedure,
                             .get_dyn_info_list_addr = find_dynamic_list,
                             .access_mem = access_memory,
                             .access_reg = access_register,
                             .access_fpreg = access_float_register}};
    void *library = open_libunwind();
    if (!library) {
        dlerror(); /* the message is not the host's */
        return NULL;
    }
    rule_learner loaded = {0};
#define FIND(name, symbol) (*(void **)&loaded.name = dlsym(library, ARCH_UNWIND_PREFIX symbol))
    bool complete = FIND(create_addr_space, "create_addr_space") &&
                    FIND(set_caching_policy, "set_caching_policy") &&
                    FIND(init_remote, "init_remote") && FIND(step, "step") &&
                    FIND(get_reg, "get_reg") && FIND(get_save_loc, "get_save_loc") &&
                    FIND(is_signal_frame, "is_signal_frame") &&
                    FIND(search_unwind_table, "dwarf_search_unwind_table");
#undef FIND
    loaded.machine = complete ? loaded.create_addr_space(&accessors.known, 0) : NULL;
    rule_learner *learner = loaded.machine ? malloc(sizeof *learner) : NULL;
    if (learner) {
        *learner = loaded;
        initialize(learner);
    }
    return learner;
}

/* Reading the result of the step */

static const int register_numbers[FRAME_REGISTERS] = ARCH_UNWIND_REGISTERS;

static bool read_cfa(const simulated_step *current, unw_word_t cfa, unwind_rule *rule) {
    int index = marker_near(current, cfa);
    rule->kind = RULE_CFA_IS_SUM;
    if (index >= REGISTER_MARKERS && cfa == marker(index)) {
        rule->kind = RULE_CFA_IS_LOADED;
        cfa = current->word_addresses[index - REGISTER_MARKERS];
        index = marker_near(current, cfa);
    }
    for (unsigned base = 0; base < FRAME_REGISTERS; base++) {
        if (index == register_numbers[base]) {
            rule->base = (uint8_t)base;
            rule->cfa_offset = (int32_t)(cfa - marker(index));
            return true;
        }
    }
    return false;
}

static saved_value saved_at(saved_kind kind, unw_word_t address, unw_word_t origin) {
    int64_t distance = (int64_t)(address - origin);
    bool fits = distance % 8 == 0 && distance / 8 == (int16_t)(distance / 8);
    return fits ? (saved_value){(uint8_t)kind, (int16_t)(distance / 8)}
                : (saved_value){.kind = SAVED_LOST};
}

static unw_save_loc_t place_of(const rule_learner *learner, unw_cursor_t *cursor, int number) {
    unw_save_loc_t place = {.type = UNW_SLT_NONE};
    learner->get_save_loc(cursor, number, &place);
    return place;
}

static saved_value read_saved(const rule_learner *learner, unw_cursor_t *cursor, int number,
                              unw_word_t cfa, const unwind_rule *rule) {
    unw_save_loc_t place = place_of(learner, cursor, number);
    if (place.type == UNW_SLT_REG && place.u.regnum == number) {
        return (saved_value){.kind = SAVED_UNCHANGED};
    }
    if (place.type != UNW_SLT_MEMORY) {
        return (saved_value){.kind = SAVED_LOST};
    }
    saved_value saved = saved_at(SAVED_AT_CFA, place.u.addr, cfa);
    return saved.kind != SAVED_LOST
               ? saved
               : saved_at(SAVED_AT_BASE, place.u.addr, marker(register_numbers[rule->base]));
}

static void read_step(const simulated_step *current, unw_cursor_t *cursor, bool found_caller,
                      unwind_rule *rule) {
    const rule_learner *learner = current->learner;
    unw_save_loc_t return_place = place_of(learner, cursor, ARCH_UNWIND_RETURN);
    unw_word_t cfa = 0;
    if (return_place.type == UNW_SLT_NONE) {
        rule->kind =
            found_caller ? RULE_UNSUPPORTED /* libunwind has guessed */ : RULE_END_OF_STACK;
        return;
    }
    if ((return_place.type != UNW_SLT_MEMORY && !ARCH_HAS_LINK_REGISTER) ||
        learner->get_reg(cursor, register_numbers[FRAME_SP], &cfa) != 0 ||
        !read_cfa(current, cfa, rule)) {
        rule->kind = RULE_UNSUPPORTED;
        return;
    }
    rule->return_address = read_saved(learner, cursor, ARCH_UNWIND_RETURN, cfa, rule);
    rule->frame_pointer = read_saved(learner, cursor, register_numbers[FRAME_FP], cfa, rule);
    if (!ARCH_HAS_LINK_REGISTER) { /* which a call overwrites */
        rule->extra = read_saved(learner, cursor, register_numbers[FRAME_EXTRA], cfa, rule);
    }
    rule->is_signal_frame = learner->is_signal_frame(cursor) > 0;
}

static bool returns_from_signal(const code_object *object, uintptr_t code) {
    const uint64_t known = ARCH_SIGNAL_RETURN_CODE;
    return known && code_object_can_read(object, code, sizeof known) &&
           memcmp((const void *)code, &known, sizeof known) == 0;
}

static unwind_rule signal_rule(void) {
    static const unw_word_t places[FRAME_REGISTERS + 1] = ARCH_SIGNAL_PLACES;
    return (unwind_rule){
        .kind = RULE_CFA_IS_LOADED,
        .base = FRAME_SP,
        .cfa_offset = (int32_t)places[FRAME_SP],
        .frame_pointer = saved_at(SAVED_AT_BASE, places[FRAME_FP], 0),
        .extra = saved_at(SAVED_AT_BASE, places[FRAME_EXTRA], 0),
        .return_address = saved_at(SAVED_AT_BASE, places[FRAME_REGISTERS], 0),
        .is_signal_frame = true,
    };
}

unwind_rule rule_learner_learn(const rule_learner *learner, const code_object *object,
                               uintptr_t address) {
    if (returns_from_signal(object, address + 1)) {
        return signal_rule();
    }
    simulated_step current = {
        .learner = learner, .object = object, .address = address, .readable_word = UINT64_MAX};
    unw_cursor_t cursor;
    int outcome = learner->init_remote(&cursor, learner->machine, &current) == 0
                      ? learner->step(&cursor)
                      : -UNW_EUNSPEC;
    if (!current.has_unwind_data) {
        return (unwind_rule){.kind = RULE_NO_UNWIND_DATA};
    }
    unwind_rule rule = {.function_start = (uint32_t)(current.function_start - object->bias)};
    if (outcome >= 0) {
        read_step(&current, &cursor, outcome > 0, &rule);
    }
    return rule;
}
