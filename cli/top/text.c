/* `top` for people. */
#include <inttypes.h>

#include "cli/terminal/line_writer.h"
#include "cli/top/function_report.h"
#include "cli/view/jvm.h"
#include "platform/text_file.h"

enum { SHARE_WIDTH = 16, ERRORS_WIDTH = 8 };
enum {
    MOST_FUNCTIONS = 25,
    MOST_PER_THREAD = 10,
    MOST_THREADS = 5,
    MOST_NEIGHBOURS = 8,
    MOST_STACKS = 5,
    MOST_LOOKED_AT = 3
};

static size_t limit_to(const function_report *subject, size_t most) {
    return subject->source->options->lists_all ? SIZE_MAX : most;
}

static void put_share(const function_report *subject, const profile *sums, double amount) {
    enum { PERCENT_WIDTH = 7 };
    put_right_aligned(stdout,
                      amount > 0 ? make_phrase("%.1f%%", percent_of(amount, sums->total)).text : "",
                      PERCENT_WIDTH);
    put_right_aligned(stdout,
                      amount > 0 ? share_phrase(&subject->processes, subject->by, amount).text : "",
                      SHARE_WIDTH - PERCENT_WIDTH);
}

static void put_name(const profile_function *function, size_t indent) {
    line_writer line = {stdout, indent, SCREEN_WIDTH - indent, 0, INT16_MAX};
    put_piece(&line, "", copy_string(function->name), STYLE_BOLD);
    /* A Java method has its class in its name. */
    const char *rest = function->module ? after_prefix(function->name, function->module) : NULL;
    if (function->module && !(rest && *rest == '.')) {
        put_piece(&line, "  ",
                  function->address
                      ? format_string("%s at %#" PRIx64, function->module, function->address)
                      : copy_string(function->module),
                  STYLE_DIM);
    }
    putchar('\n');
}

static size_t put_titles(void) {
    printf("\n%*s  %*s", SHARE_WIDTH, "INCLUSIVE", SHARE_WIDTH, "EXCLUSIVE");
    printf("%*s   FUNCTION\n", ERRORS_WIDTH, "ERRORS");
    return 2 * SHARE_WIDTH + 2 + ERRORS_WIDTH + 3;
}

static void put_row(const function_report *subject, const profile *sums,
                    const profile_function *function, size_t indent) {
    put_share(subject, sums, function->inclusive);
    fputs("  ", stdout);
    put_share(subject, sums, function->exclusive);
    put_right_aligned(
        stdout,
        function->unwind_errors > 0
            ? make_phrase("%.1f%%", percent_of(function->unwind_errors, sums->total)).text
            : "",
        ERRORS_WIDTH);
    fputs("   ", stdout);
    put_name(function, indent);
}

static void put_table(const function_report *subject, const profile *sums, size_t most) {
    size_t indent = put_titles();
    size_t count = 0;
    for (; count < sums->functions.count && sums->functions.items[count]->inclusive > 0; count++) {
        if (count < most) {
            put_row(subject, sums, sums->functions.items[count], indent);
        }
    }
    put_rest(indent, count, most);
}

/* One function */

/* Takes over the list. */
static void put_neighbours(const function_report *subject, const profile *sums, const char *title,
                           neighbours found) {
    size_t most = limit_to(subject, MOST_NEIGHBOURS);
    if (found.count > 0) {
        printf("\n%s\n", title);
    }
    for (size_t i = 0; i < found.count && i < most; i++) {
        put_share(subject, sums, found.items[i].amount);
        fputs("   ", stdout);
        put_name(found.items[i].function, SHARE_WIDTH + 3);
    }
    put_rest(SHARE_WIDTH + 3, found.count, most);
    free(found.items);
}

static void put_stack(const profile_stack *stack, const profile_function *function) {
    line_writer line = {stdout, SHARE_WIDTH + 3, SCREEN_WIDTH - SHARE_WIDTH - 3, 0, INT16_MAX};
    fputs("   ", stdout);
    for (size_t i = 0; i < stack->depth; i++) {
        put_piece(&line, i ? " " : "", format_string("%s%s", i ? "← " : "", stack->frames[i]->name),
                  stack->frames[i] == function ? STYLE_BOLD : STYLE_PLAIN);
    }
    if (stack->is_cut) {
        put_piece(&line, " ", copy_string("← [failed to unwind]"), STYLE_DIM);
    }
    putchar('\n');
}

static void put_closely(const function_report *subject, const profile *sums,
                        const profile_function *function) {
    put_row(subject, sums, function, put_titles());
    put_neighbours(subject, sums, "CALLERS", callers_of(sums, function));
    put_neighbours(subject, sums, "CALLEES", callees_of(sums, function));
    puts("\nSTACKS");
    size_t most = limit_to(subject, MOST_STACKS);
    size_t count = 0;
    for (size_t i = 0; i < sums->stacks.count; i++) {
        const profile_stack *stack = sums->stacks.items[i];
        if (stack_counts_for(stack, function) && count++ < most) {
            put_share(subject, sums, stack->amount);
            put_stack(stack, function);
        }
    }
    put_rest(SHARE_WIDTH + 3, count, most);
}

/* The whole */

static void put_profile(const function_report *subject, const profile *sums, size_t most) {
    if (!subject->function && sums->total > 0) {
        put_table(subject, sums, limit_to(subject, most));
    }
    size_t count = 0;
    for (size_t i = 0; i < sums->functions.count; i++) {
        if (is_looked_at(subject, sums->functions.items[i]) &&
            count++ < limit_to(subject, MOST_LOOKED_AT)) {
            put_closely(subject, sums, sums->functions.items[i]);
        }
    }
    put_rest(0, count, limit_to(subject, MOST_LOOKED_AT));
}

static const char *name_of(const thread_profile *thread) {
    return thread->name ? thread->name : "[unknown]";
}

static void put_threads(const function_report *subject) {
    size_t most = limit_to(subject, MOST_THREADS);
    for (size_t i = 0; i < subject->threads.count && i < most; i++) {
        const thread_profile *thread = &subject->threads.items[i];
        fputs(subject->lists_threads ? "\nthread " : i ? ", " : "\nThreads: ", stdout);
        put_text(stdout, name_of(thread));
        printf(" %.1f%%", percent_of(thread->sums.total, subject->whole.total));
        if (subject->lists_threads) {
            printf(": %s\n",
                   share_phrase(&subject->processes, subject->by, thread->sums.total).text);
            put_profile(subject, &thread->sums, MOST_PER_THREAD);
        }
    }
    fputs(subject->lists_threads ? "" : ". --threads has a table for each.\n", stdout);
    put_rest(0, subject->threads.count, most);
}

void write_text_functions(const function_report *subject) {
    put_filters(subject->source, stdout);
    put_total(&subject->processes, subject->by, stdout);
    putchar('\n');
    if (are_jvms(&subject->processes)) {
        puts(jvm_caveat(subject->by));
    }
    double peak = missed_peak(subject->source, &subject->processes);
    if (peak > 0) {
        printf("At its peak it had %s: --at peak shows that.\n", bytes_phrase(peak).text);
    }
    put_profile(subject, &subject->whole, MOST_FUNCTIONS);
    if (subject->threads.count > 1 || subject->lists_threads) {
        put_threads(subject);
    }
    if (subject->whole.unwind_errors > 0) {
        printf("\nERRORS: %.1f%% is in stacks that failed to unwind, and counts for their "
               "innermost frame alone.\n",
               percent_of(subject->whole.unwind_errors, subject->whole.total));
    }
    put_warnings(&subject->warnings, stdout);
}
