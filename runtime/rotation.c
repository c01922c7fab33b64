#include "runtime/rotation.h"

#include <errno.h>
#include <stdatomic.h>
#include <tenure_probes.h>

#include "base/chance.h"
#include "base/rounding.h"
#include "core/last_error.h"
#include "probes/usage/profiler.h"
#include "runtime/language.h"
#include "sampler/sampler.h"

rotation_state rotation;

bool rotation_sees_jump(void) {
    return schedule_sees_jump(&rotation.schedule, sampler_reportable_bytes(),
                              sampler_interval(SAMPLE_OBJECT));
}

typedef struct rotation_order {
    process_end end;
    bool only_if_due;
    search_occasion occasion;

    bool was_due;
    const holder_search *search;
    int error;
    int file; /* of a chunk for the sink */
    size_t size;
    snapshot_record summary;
} rotation_order;

static bool is_awaited_by_gate(void) {
    char path[OS_PATH_MAX];
    return !has_sink() &&
           recording_folder_find_review(&rotation.folder, rotation.folder.run_id, path);
}

/* An exit may come from a signal's handler, which may have interrupted the allocator. Chunks grow
 * rarer with age, and may then take longer. */
static uint64_t measure_malloc(const rotation_order *order) {
    const double share_of_age = 1 / 4000.0;
    double allowed_ns =
        min(5 * NS_PER_MS, max(NS_PER_MS, share_of_age * (double)recorder_age_ns()));
    bool is_own_thread = rotation.is_detaching || recorder.background_thread == pthread_self();
    return rotation.measure_malloc && (is_own_thread || order->only_if_due)
               ? rotation.measure_malloc(!is_own_thread, (int64_t)allowed_ns)
               : 0;
}

/* Returns the chunk's size, or a negated errno. */
static int64_t fill_chunk(int file, rotation_order *order) {
    checkpoint_facts facts = {
        .process = {.pid = (uint64_t)rotation.folder.process.pid,
                    .start_ticks = rotation.folder.process.start_ticks,
                    .boot_id = rotation.boot_id,
                    .command = rotation.command,
                    .run_id = rotation.folder.run_id,
                    .can_unwind = recorder.rules.learner != NULL},
        .end = order->end,
        .is_in_exit = rotation.is_in_exit,
        .search = order->search,
        .wanted_size =
            has_sink() ? UINT64_MAX : disk_share_chunk_size(&rotation.share, order->search != NULL),
        .keeps_all_lost = order->search && is_awaited_by_gate(),
        .written_chunks = rotation.written_chunks,
        .failed_chunks = rotation.failed_chunks,
        .inherited_bytes = rotation.inherited_bytes,
        .older_bytes = rotation.older_bytes,
        .malloc_bytes = measure_malloc(order),
    };
    chunk_writer_begin(&rotation.writer, file);
    if (!checkpoint_write(&rotation.checkpointer, &facts, &rotation.writer, &order->summary)) {
        return -EBUSY;
    }
    return chunk_writer_finish(&rotation.writer,
                               &(chunk_span){.recording_start = rotation.wall_start_ns,
                                             .from = rotation.last_chunk_ns,
                                             .to = (int64_t)order->summary.time,
                                             .is_last = order->end != END_NONE});
}

static int write_chunk_file(rotation_order *order) {
    int file = recording_folder_begin_chunk(&rotation.folder);
    if (file < 0) {
        return file;
    }
    if (order->end == END_NONE) {
        recording_folder_mark_running(
            &rotation.folder, schedule_longest_silence_ns(&rotation.schedule, recorder_age_ns()));
        disk_share_update(&rotation.share, &rotation.folder, rotation.written_chunks);
    }
    int64_t size = fill_chunk(file, order);
    if (size < 0) {
        recording_folder_discard_chunk(&rotation.folder, file);
        return (int)size;
    }
    order->size = (size_t)size;
    chunk_label label = {order->summary.time / 1000,
                         (order->summary.live_bytes + order->summary.mapped_bytes) / 1024,
                         order->search != NULL,
                         units_for(rounded(rotation.checkpointer.lost_bytes), 1024)};
    if (!order->search) { /* whose chains the next chunk will not have */
        abridgement_note_size(&rotation.checkpointer.abridged, order->size);
    }
    return recording_folder_publish_chunk(&rotation.folder, file, label);
}

static int write_to_folder(rotation_order *order) {
    arena *memory = &rotation.checkpointer.memory;
    bool has_passing_events = tenure_locks_are_watched() || profilers_have_unwritten();
    int error = write_chunk_file(order);
    if ((error == -ENOSPC || error == -EDQUOT) &&
        retention_note_full_volume(&rotation.share, &rotation.folder, memory)) {
        error = write_chunk_file(order);
        rotation.failed_chunks += !error && has_passing_events; /* they went with the first try */
    }
    if (order->end != END_NONE) {
        recording_folder_mark_ended(&rotation.folder);
    }
    if (!error) {
        retention_note_chunk(&rotation.share, &rotation.folder, order->size,
                             rotation.written_chunks == 0, memory);
    }
    return error;
}

static int write_for_sink(rotation_order *order) {
    order->file = os_open_in_memory();
    int64_t size = order->file < 0 ? order->file : fill_chunk(order->file, order);
    if (size < 0 && order->file >= 0) {
        os_close(order->file);
    }
    order->size = size < 0 ? 0 : (size_t)size;
    return size < 0 ? (int)size : 0;
}

static bool has_request(request_kind kind) {
    return !has_sink() && recording_folder_has_request(&rotation.folder, kind);
}

static void begin_search(void *occasion) {
    search_begin(occasion, range_at(&rotation, sizeof rotation), &rotation.checkpointer.memory);
}

static void search_if_requested(search_occasion *occasion) {
    bool is_requested = has_request(REQUEST_PATHS);
    if (is_requested) {
        search_abandon_if_unasked();
    }
    if (search_is_pending()) {
        return;
    }
    rotation.search_awaits_safepoint =
        is_requested && !occasion->is_safepoint && search_needs_safepoint();
    if (is_requested && !rotation.search_awaits_safepoint) {
        begin_search(occasion);
        recording_folder_remove_request(&rotation.folder, REQUEST_PATHS);
    }
}

static void search_if_due(search_occasion occasion, int64_t live_bytes) {
    if (recorder.settings.searches_early && recorder.settings.options.paths != TENURE_PATHS_NEVER &&
        !search_is_pending() &&
        schedule_wants_search(&rotation.schedule, recorder_age_ns(), live_bytes)) {
        occasion.is_unasked = true;
        begin_search(&occasion);
    }
}

static process_activity read_activity(process_memory memory) {
    cpu_times used = os_cpu_times(false);
    return (process_activity){.time_ns = recorder_age_ns(),
                              .live_bytes = sampler_reportable_bytes(),
                              .anonymous_bytes = (int64_t)memory.anonymous_bytes,
                              .cpu_seconds = used.user_s + used.system_s};
}

static bool is_due_by_schedule(int64_t now_ns) {
    return now_ns >= rotation.schedule.due_ns &&
           (tenure_locks_are_watched() || profilers_have_unwritten() ||
            sampler_reportable_bytes() != rotation.schedule.at_last_chunk.live_bytes ||
            !schedule_skip_if_idle(&rotation.schedule, read_activity(process_own_memory())));
}

static void carry_out(void *argument) {
    assert(lock_is_held(LOCK_ROTATION));
    rotation_order *order = argument;
    recording_folder_recover(&rotation.folder);
    if (order->only_if_due) {
        search_if_requested(&order->occasion);
    }
    order->search = search_result();
    int64_t now_ns = recorder_age_ns();
    bool is_requested = has_request(REQUEST_CHUNK);
    rotation.schedule.request_check_ns = now_ns + REQUEST_CHECK_NS;
    bool is_answer_awaited = order->search && !order->search->is_unasked;
    order->was_due = !order->only_if_due || is_requested || is_answer_awaited ||
                     rotation_sees_jump() || is_due_by_schedule(now_ns);
    if (!order->was_due) {
        return;
    }
    int64_t live_bytes = sampler_reportable_bytes();
    int64_t cpu_before_ns = os_thread_cpu_ns();
    sampler_tick(now_ns);
    order->error = has_sink() ? write_for_sink(order) : write_to_folder(order);
    rotation.has_ended = order->end != END_NONE;
    double cost_ns = (double)(os_thread_cpu_ns() - cpu_before_ns) / sampler_core_share();
    int64_t done_ns = recorder_age_ns();
    schedule_note_chunk(&rotation.schedule, done_ns, live_bytes, order->size, cost_ns);
    sampler_note_chunk_cost(cost_ns, rotation.schedule.due_ns - done_ns);
    rotation.schedule.at_last_chunk = order->error
                                          ? (process_activity){0}
                                          : read_activity(rotation.checkpointer.residence.memory);
    rotation.schedule.at_last_chunk.live_bytes = live_bytes; /* later changes are not in it */
    if (is_requested) {
        recording_folder_remove_request(&rotation.folder, REQUEST_CHUNK);
    }
    if (order->search) {
        rotation.schedule.last_search =
            (past_search){order->search->time_ns, search_cost_ns(order->search), live_bytes};
        search_forget();
    }
    if (order->only_if_due && !order->error) {
        search_if_due(order->occasion, live_bytes);
    }
    if (order->error) {
        fail_with(TENURE_CANNOT_WRITE, "cannot write a chunk in %s: %s",
                  has_sink() ? "memory" : rotation.folder.root, os_error_text(order->error));
    }
}

/* The embedder's sink and callback run on the host's own stack, and never from a hook. */

static int deliver_to_sink(int file, size_t size) {
    void *bytes = os_map_file(file, size);
    os_close(file);
    if (!bytes) {
        return -ENOMEM;
    }
    const tenure_options *options = &recorder.settings.options;
    bool was_taken = options->sink(options->context, bytes, size);
    os_unmap(bytes, size);
    return was_taken ? 0 : -ECANCELED;
}

void announce_rotation(void) {
    if (!rotation.has_notice || this_thread.activity != IN_HOST ||
        !lock_try(&rotation.lock, LOCK_ROTATION)) {
        return;
    }
    bool is_new = atomic_exchange(&rotation.has_notice, false);
    rotation_notice notice = rotation.notice;
    lock_release(&rotation.lock);
    if (is_new) {
        int saved_errno = errno;
        notice.callback(notice.context, &notice.rotation);
        errno = saved_errno;
    }
}

static tenure_status conclude(rotation_order *order) {
    if (has_sink() && !order->error && (order->error = deliver_to_sink(order->file, order->size))) {
        fail_with(TENURE_CANNOT_WRITE, "the sink did not take a chunk");
    }
    if (order->error) {
        rotation.failed_chunks++;
    } else {
        rotation.written_chunks++;
        rotation.last_chunk_ns = (int64_t)order->summary.time;
    }
    const tenure_options *options = &recorder.settings.options;
    rotation.notice = (rotation_notice){
        options->after_rotation,
        options->context,
        {sizeof(tenure_rotation), order->error ? TENURE_CANNOT_WRITE : TENURE_OK, order->size,
         order->summary.live_bytes, order->summary.live_samples},
    };
    rotation.has_notice = options->after_rotation != NULL;
    return rotation.notice.rotation.status;
}

static tenure_status run_on_own_stack(rotation_order order) {
    int saved_errno = errno;
    side_stack_call(&rotation.stack, carry_out, &order);
    tenure_status status = order.was_due ? conclude(&order) : TENURE_OK;
    errno = saved_errno;
    return status;
}

tenure_status rotate(process_end end) {
    assert(lock_is_held(LOCK_ROTATION));
    search_await();
    return run_on_own_stack((rotation_order){.end = end});
}

void search_now(search_occasion occasion) {
    side_stack_call(&rotation.stack, begin_search, &occasion);
}

void search_at_end(search_occasion occasion) {
    if (recorder.settings.options.paths == TENURE_PATHS_AT_EXIT) {
        if (search_is_pending()) {
            rotate(END_NONE);
        }
        occasion.is_at_end = true;
        search_now(occasion);
    }
}

static bool may_be_due(int64_t now_ns) {
    const schedule *plan = &rotation.schedule;
    return recorder.phase == PHASE_RECORDING &&
           (now_ns >= plan->due_ns || now_ns >= plan->request_check_ns || rotation_sees_jump());
}

static void rotate_unless_busy(bool is_safepoint) {
    if (lock_try(&rotation.lock, LOCK_ROTATION)) {
        /* In this order, since a start sets the rotation up without its lock. */
        if (is_recording_this_process() && !rotation.has_ended) {
            run_on_own_stack(
                (rotation_order){.only_if_due = true,
                                 .occasion = {HOST_STACK_POINTER(), .is_safepoint = is_safepoint}});
        }
        lock_release(&rotation.lock);
    }
}

void rotate_if_due(int64_t now_ns) {
    if (may_be_due(now_ns)) {
        uint64_t mask = os_block_signals(); /* a handler that ends the process will need the lock */
        rotate_unless_busy(false);
        os_restore_signals(mask);
    }
}

void tenure_poll(void) {
    give_awaited_frames();
    if (recorder.phase == PHASE_RECORDING && this_thread.activity == IN_HOST &&
        (rotation.search_awaits_safepoint ||
         (!recorder.background_thread && may_be_due(recorder_age_ns())))) {
        this_thread.activity = IN_OWN_WORK;
        rotate_unless_busy(true);
        this_thread.activity = IN_HOST;
    }
    announce_rotation();
}
