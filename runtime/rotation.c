#include "runtime/rotation.h"

#include <errno.h>

#include "runtime/background.h"
#include "runtime/delivery.h"
#include "runtime/heaps.h"
#include "runtime/language.h"
#include "runtime/last_error.h"
#include "runtime/own_work.h"
#include "writer/retention.h"

bool is_recording_this_process(void) {
    return recorder.phase == PHASE_RECORDING && recorder.pid == os_process_id();
}

bool rotation_sees_jump(void) {
    return schedule_sees_jump(&recorder.schedule, recorder.sampler.table.live_bytes,
                              recorder.sampler.control.interval);
}

/* Returns the chunk's size, or a negated errno. */
static int64_t fill_chunk(int file, process_end end, snapshot_record *summary) {
    checkpoint_facts facts = {
        .now_ns = recorder_age_ns(),
        .process = {.pid = (uint64_t)recorder.folder.process.pid,
                    .start_ticks = recorder.folder.process.start_ticks,
                    .boot_id = recorder.boot_id,
                    .command = recorder.command},
        .end = end,
        .failed_chunks = recorder.failed_chunks,
        .heap_with_id = heap_with_id,
    };
    chunk_writer_begin(&recorder.writer, file);
    if (!checkpoint_write(&recorder.checkpointer, &recorder.sampler, &facts, &recorder.writer,
                          summary)) {
        return -EBUSY;
    }
    return chunk_writer_finish(&recorder.writer,
                               &(chunk_span){.recording_start = recorder.wall_start_ns,
                                             .from = recorder.last_chunk_ns,
                                             .to = (int64_t)summary->time,
                                             .is_last = end != END_NONE});
}

typedef struct rotation_order {
    process_end end;
    bool only_if_due;

    bool was_due;
    int error;
    int file; /* of a chunk for the sink */
    size_t size;
    snapshot_record summary;
} rotation_order;

static int write_to_folder(rotation_order *order) {
    int file = recording_folder_begin_chunk(&recorder.folder);
    if (file < 0) {
        return file;
    }
    int64_t size = fill_chunk(file, order->end, &order->summary);
    if (size < 0) {
        recording_folder_discard_chunk(&recorder.folder, file);
        return (int)size;
    }
    order->size = (size_t)size;
    chunk_label label = {order->summary.time / 1000, order->summary.live_bytes / 1024};
    int error = recording_folder_publish_chunk(&recorder.folder, file, label);
    if (!error) {
        retention_note_chunk(&recorder.folder, order->size, recorder.settings.options.max_disk,
                             &recorder.checkpointer.memory);
    }
    return error;
}

static int write_for_sink(rotation_order *order) {
    order->file = os_open_in_memory();
    int64_t size =
        order->file < 0 ? order->file : fill_chunk(order->file, order->end, &order->summary);
    if (size < 0 && order->file >= 0) {
        os_close(order->file);
    }
    order->size = size < 0 ? 0 : (size_t)size;
    return size < 0 ? (int)size : 0;
}

static void carry_out(void *argument) {
    rotation_order *order = argument;
    int64_t now_ns = recorder_age_ns();
    bool is_requested = !has_sink() && recording_folder_has_request(&recorder.folder);
    recorder.schedule.request_check_ns = now_ns + REQUEST_CHECK_NS;
    order->was_due = !order->only_if_due || is_requested || now_ns >= recorder.schedule.due_ns ||
                     rotation_sees_jump();
    if (!order->was_due) {
        return;
    }
    int64_t live_bytes = recorder.sampler.table.live_bytes;
    order->error = has_sink() ? write_for_sink(order) : write_to_folder(order);
    recorder.has_ended = order->end != END_NONE;
    schedule_note_chunk(&recorder.schedule, recorder_age_ns(), live_bytes);
    if (is_requested) {
        recording_folder_remove_request(&recorder.folder);
    }
    if (order->error) {
        fail_with(TENURE_CANNOT_WRITE, "cannot write a chunk in %s: %s",
                  has_sink() ? "memory" : recorder.folder.root, os_error_text(order->error));
    }
}

static tenure_status conclude(rotation_order *order) {
    if (has_sink() && !order->error && (order->error = deliver_to_sink(order->file, order->size))) {
        fail_with(TENURE_CANNOT_WRITE, "the sink did not take a chunk");
    }
    if (order->error) {
        recorder.failed_chunks++;
    } else {
        recorder.last_chunk_ns = (int64_t)order->summary.time;
    }
    const tenure_options *options = &recorder.settings.options;
    recorder.news = (rotation_news){
        options->after_rotation,
        options->context,
        {sizeof(tenure_rotation), order->error ? TENURE_CANNOT_WRITE : TENURE_OK, order->size,
         order->summary.live_bytes, order->summary.live_samples},
    };
    recorder.has_news = options->after_rotation != NULL;
    return recorder.news.rotation.status;
}

static tenure_status run_on_own_stack(rotation_order order) {
    int saved_errno = errno;
    side_stack_call(&recorder.rotation_stack, carry_out, &order);
    tenure_status status = order.was_due ? conclude(&order) : TENURE_OK;
    errno = saved_errno;
    return status;
}

tenure_status rotate(process_end end) {
    return run_on_own_stack((rotation_order){.end = end});
}

static bool may_be_due(int64_t now_ns) {
    const schedule *plan = &recorder.schedule;
    return recorder.phase == PHASE_RECORDING &&
           (now_ns >= plan->due_ns || now_ns >= plan->request_check_ns || rotation_sees_jump());
}

static void rotate_unless_busy(void) {
    if (lock_try(&recorder.rotation)) {
        if (!recorder.has_ended && is_recording_this_process()) {
            run_on_own_stack((rotation_order){.only_if_due = true});
        }
        lock_release(&recorder.rotation);
    }
}

void rotate_if_due(int64_t now_ns) {
    if (may_be_due(now_ns)) {
        uint64_t mask = os_block_signals(); /* a handler that ends the process will need the lock */
        rotate_unless_busy();
        os_restore_signals(mask);
    }
}

void tenure_poll(void) {
    give_awaited_frames();
    if (recorder.phase == PHASE_RECORDING && !background_is_running() &&
        this_thread.activity == IN_HOST && may_be_due(recorder_age_ns())) {
        this_thread.activity = IN_OWN_WORK;
        rotate_unless_busy();
        this_thread.activity = IN_HOST;
    }
    announce_rotation();
}

/* Runs `action` under the rotation lock, provided that this process is being recorded. */
static tenure_status while_recording(tenure_status (*action)(uint32_t), uint32_t argument) {
    own_work work;
    if (!is_recording_this_process()) {
        return TENURE_NOT_RECORDING;
    }
    if (!own_work_begin(&work, &recorder.rotation)) {
        return TENURE_BUSY;
    }
    tenure_status status = is_recording_this_process() ? action(argument) : TENURE_NOT_RECORDING;
    own_work_end(&work);
    return status;
}

static tenure_status note_ending(uint32_t ending) {
    if (ending == TENURE_ENDING_CALLED_OFF) {
        return recorder.has_ended ? rotate(END_NONE) : TENURE_OK;
    }
    /* Most forked children go straight on to exec or exit, and have nothing to say. */
    bool is_exec = ending == TENURE_ENDING_EXEC;
    bool is_fleeting = recorder.was_forked && recorder.last_chunk_ns == 0 &&
                       (is_exec || recorder.sampler.table.count == 0);
    return is_fleeting ? TENURE_OK : rotate(is_exec ? END_EXEC : END_EXIT);
}

static tenure_status hand_over(uint32_t user) {
    int error = has_sink() ? 0 : recording_folder_hand_over(&recorder.folder, user);
    return error ? fail_with(TENURE_CANNOT_WRITE, "cannot hand %s over to user %u: %s",
                             recorder.folder.root, user, os_error_text(error))
                 : TENURE_OK;
}

tenure_status tenure_rotate(void) {
    tenure_status status = explain(while_recording(rotate, END_NONE));
    announce_rotation();
    return status;
}

/* A signal handler that has interrupted a hook may go ahead, unless that hook holds the sampler. */
static bool may_leave_hook(void) {
    if (this_thread.activity != IN_HOOK || !is_recording_this_process() ||
        !lock_acquire(&recorder.sampler.lock, 20 * NS_PER_MS)) {
        return false;
    }
    sampler_unlock(&recorder.sampler);
    return true;
}

void tenure_process_ending(tenure_ending ending) {
    uint8_t activity = this_thread.activity;
    this_thread.activity = may_leave_hook() ? IN_HOST : activity;
    while_recording(note_ending, ending);
    this_thread.activity = activity;
}

tenure_status tenure_hand_over(uint32_t user) {
    return explain(while_recording(hand_over, user));
}
