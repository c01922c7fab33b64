/* What the host asks of the rotation: a chunk, a search, an ending, a hand-over. */
#include "core/last_error.h"
#include "core/own_work.h"
#include "runtime/rotation.h"
#include "sampler/sampler.h"

typedef struct host_request {
    search_occasion occasion;
    tenure_ending ending;
    uint32_t user;
} host_request;

/* Runs `action` under the rotation lock, provided that this process is being recorded. */
static tenure_status while_recording(tenure_status (*action)(host_request *),
                                     host_request *request) {
    own_work work;
    if (!is_recording_this_process()) {
        return TENURE_NOT_RECORDING;
    }
    if (!own_work_begin(&work, &rotation.lock, LOCK_ROTATION)) {
        return TENURE_BUSY;
    }
    tenure_status status = is_recording_this_process() ? action(request) : TENURE_NOT_RECORDING;
    own_work_end(&work);
    return status;
}

static tenure_status write_chunk(host_request *request) {
    (void)request;
    return rotate(END_NONE);
}

tenure_status tenure_rotate(void) {
    tenure_status status = explain(while_recording(write_chunk, NULL));
    announce_rotation();
    return status;
}

static tenure_status begin_search(host_request *request) {
    search_abandon_if_unasked();
    if (search_result()) {
        rotate(END_NONE);
    }
    if (search_is_pending()) {
        return TENURE_BUSY;
    }
    search_now(request->occasion);
    return TENURE_OK;
}

tenure_status tenure_find_paths(void) {
    host_request request = {.occasion = {HOST_STACK_POINTER(), .is_safepoint = true}};
    return explain(while_recording(begin_search, &request));
}

/* A host may end heaps as often as it serves requests, so these searches keep to their share of the
 * time. */
static tenure_status search_ending_heap(host_request *request) {
    if (recorder.settings.options.paths != TENURE_PATHS_AT_EXIT) {
        return TENURE_OK;
    }
    static uint32_t epoch_of_last;
    bool is_first = epoch_of_last != recorder.epoch;
    if (!recorder.hooks_rotate ||
        !(is_first || schedule_affords_search(&rotation.schedule, recorder_age_ns()))) {
        return TENURE_BUSY;
    }
    epoch_of_last = recorder.epoch;
    search_abandon_if_unasked();
    rotation.is_in_exit = true;
    search_at_end(request->occasion);
    tenure_status status = rotate(END_NONE);
    rotation.is_in_exit = false;
    return status;
}

void tenure_heap_ending(tenure_heap *heap) {
    if (is_usable(heap) && heap->ending == HEAP_IN_USE && heap->tracer.list_roots) {
        host_request request = {.occasion = {HOST_STACK_POINTER(), .is_safepoint = true}};
        bool is_missed =
            heap_has_samples(heap) && while_recording(search_ending_heap, &request) == TENURE_BUSY;
        heap->ending = is_missed ? HEAP_ENDED_UNSEARCHED : HEAP_ENDED;
    }
}

tenure_status tenure_heap_close(tenure_heap *heap) {
    tenure_heap_ending(heap);
    return heap_close(heap);
}

/* Other threads may not survive the destructors, and containers do not. */
static bool wants_search_before_destructors(void) {
    return host_has_other_threads() ||
           (recorder.settings.searches_early &&
            schedule_allows_wait_for_search(&rotation.schedule, recorder_age_ns(),
                                            sampler_reportable_bytes()));
}

static tenure_status search_before_exit(host_request *request) {
    if (!rotation.was_searched_before_exit && wants_search_before_destructors()) {
        search_at_end(request->occasion);
        rotation.was_searched_before_exit = search_is_pending();
    }
    return search_is_pending() ? rotate(END_NONE) : TENURE_OK;
}

static tenure_status write_ending(host_request *request) {
    if (request->ending == TENURE_ENDING_SOON) {
        return search_before_exit(request);
    }
    if (request->ending == TENURE_ENDING_CALLED_OFF) {
        return rotation.has_ended ? rotate(END_NONE) : TENURE_OK;
    }
    /* Most forked children go straight on to exec or exit, and have nothing to say. */
    bool is_exec = request->ending == TENURE_ENDING_EXEC;
    if (recorder.was_forked && rotation.last_chunk_ns == 0 && !search_is_pending() &&
        (is_exec || sampler_is_empty())) {
        return TENURE_OK;
    }
    if (!is_exec && !(rotation.was_searched_before_exit && host_has_other_threads())) {
        search_at_end(request->occasion);
    }
    return rotate(is_exec ? END_EXEC : END_EXIT);
}

static tenure_status note_ending(host_request *request) {
    rotation.is_in_exit =
        request->ending == TENURE_ENDING_SOON || request->ending == TENURE_ENDING_EXIT;
    tenure_status status = write_ending(request);
    rotation.is_in_exit = false;
    return status;
}

/* A signal handler that has interrupted a hook may go ahead, unless that hook holds the sampler. */
static bool may_leave_hook(void) {
    const int64_t longest_sample_ns = 20 * NS_PER_MS;
    return this_thread.activity == IN_HOOK && is_recording_this_process() &&
           sampler_is_free_within(longest_sample_ns);
}

void note_process_ending(tenure_ending ending, bool is_called_by_exit) {
    host_request request = {.occasion = {HOST_STACK_POINTER(), .is_exit = is_called_by_exit},
                            .ending = ending};
    uint8_t activity = this_thread.activity;
    this_thread.activity = may_leave_hook() ? IN_HOST : activity;
    while_recording(note_ending, &request);
    this_thread.activity = activity;
}

void tenure_process_ending(tenure_ending ending) {
    note_process_ending(ending, ending == TENURE_ENDING_SOON);
}

static tenure_status hand_over(host_request *request) {
    int error = has_sink() ? 0 : recording_folder_hand_over(&rotation.folder, request->user);
    return error ? fail_with(TENURE_CANNOT_WRITE, "cannot hand %s over to user %u: %s",
                             rotation.folder.root, request->user, os_error_text(error))
                 : TENURE_OK;
}

tenure_status tenure_hand_over(uint32_t user) {
    return explain(while_recording(hand_over, &(host_request){.user = user}));
}
