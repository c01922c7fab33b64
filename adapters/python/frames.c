#include "adapters/python/frames.h"

#include "adapters/python/lines.h"

enum { INSTRUCTION_SIZE = 2, LONGEST_NAME = 128, LONGEST_PATH = 512 };

static const void *innermost_call(const void *thread) {
    const python_layout *layout = python.layout;
    return layout->thread_call ? FIELD(const void *, thread, layout->thread_call) : NULL;
}

const void *innermost_frame(const void *thread) {
    const python_layout *layout = python.layout;
    const void *call = layout->thread_frame ? NULL : innermost_call(thread);
    return layout->thread_frame ? FIELD(const void *, thread, layout->thread_frame)
           : call               ? FIELD(const void *, call, layout->call_frame)
                                : NULL;
}

const void *calling_frame(const void *frame) {
    return FIELD(const void *, frame, python.layout->frame_previous);
}

static int owner_of(const void *frame) {
    return python.layout->frame_owner ? FIELD(int8_t, frame, python.layout->frame_owner) : 0;
}

static ptrdiff_t instruction_of(const void *frame, const py_object *code) {
    const python_layout *layout = python.layout;
    if (layout->minor_version == 10) {
        return FIELD(int, frame, layout->frame_position);
    }
    const char *first = (const char *)code + layout->code_size;
    return (FIELD(const char *, frame, layout->frame_position) - first) / INSTRUCTION_SIZE;
}

const py_object *code_of(const void *frame) {
    const python_layout *layout = python.layout;
    const py_object *code =
        owner_of(frame) > LAST_ORDINARY_OWNER ? NULL : untagged(frame, layout->frame_code);
    if (!code || code->type != python.code_type || !is_alive(code)) {
        return NULL;
    }
    bool has_begun = !layout->code_first_traceable || owner_of(frame) == OWNED_BY_GENERATOR ||
                     instruction_of(frame, code) >= FIELD(int, code, layout->code_first_traceable);
    return has_begun ? code : NULL;
}

static bool push_frame(tenure_stack *stack, const void *frame) {
    const py_object *code = code_of(frame);
    char name[LONGEST_NAME];
    char file[LONGEST_PATH];
    return !code || tenure_stack_push(
                        stack, text_of(untagged(code, python.layout->code_name), name, sizeof name),
                        text_of(untagged(code, python.layout->code_file), file, sizeof file),
                        line_at(code, instruction_of(frame, code)));
}

/* The last call in the list is a part of the thread's state, and its link may be unset. */
static bool is_on_stack(const void *call, const void *thread) {
    const uintptr_t largest_thread_state = 1024;
    return call && (uintptr_t)call - (uintptr_t)thread > largest_thread_state;
}

/* If the frame is the outermost that a call of the evaluator runs: an address in that call's native
 * frame. `call` then moves on to the next. */
static const void *evaluator_ending_at(const void *frame, const void *thread, const void **call) {
    const python_layout *layout = python.layout;
    if (layout->minor_version >= 12) {
        return owner_of(frame) > LAST_ORDINARY_OWNER ? frame : NULL;
    }
    const void *own_call = *call;
    if ((layout->frame_is_entry && !FIELD(bool, frame, layout->frame_is_entry)) ||
        !is_on_stack(own_call, thread)) {
        return NULL;
    }
    *call = FIELD(const void *, own_call, layout->call_previous);
    return own_call;
}

/* The finalization frees the state of a daemon thread, which may be running C meanwhile. It leaves
 * that thread's frames alone. */
void push_python_frames(void *unused, tenure_stack *stack) {
    (void)unused;
    const void *thread = python.is_finalizing() ? NULL : python.own_thread();
    const void *call = thread ? innermost_call(thread) : NULL;
    const void *frame = thread && !python.is_finalizing() ? innermost_frame(thread) : NULL;
    bool has_room = true;
    for (frame = python.is_finalizing() ? NULL : frame; frame; frame = calling_frame(frame)) {
        has_room = has_room && push_frame(stack, frame);
        const void *evaluator = evaluator_ending_at(frame, thread, &call);
        if (evaluator) {
            tenure_stack_run_by(stack, evaluator);
        }
        if (evaluator && !has_room) {
            break;
        }
    }
}
