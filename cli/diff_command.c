#include <math.h>

#include "analysis/difference.h"
#include "cli/commands.h"
#include "cli/view/json.h"
#include "cli/view/nothing.h"
#include "cli/view/stack_line.h"
#include "format/heap_names.h"

static const char help[] =
    "Usage: tenure diff PATH PATH [OPTION...]\n"
    "       tenure diff PATH --since TIME [--until TIME] [OPTION...]\n\n"
    "Says which sites have changed beyond sampling noise, between two recordings or two moments.\n"
    "Sites go by their function's name, so two builds can be compared.\n" PATH_HELP "\n" BY_HELP
    "  --json                write every site as JSON\n"
    "  --all                 list every site, also those within the noise\n" FILTER_HELP NAMING_HELP
    "\n" STATUS_HELP;

enum {
    MAX_SITES = 20,
    CHANGE_WIDTH = 20,
    SIDE_WIDTH = 10,
    SITE_COLUMN = CHANGE_WIDTH + 2 * SIDE_WIDTH + 3
};

typedef struct comparison {
    view_options options[SIDES];
    view sources[SIDES];
    weighed_processes processes[SIDES];
    difference changes;
    warning_list warnings;
} comparison;

static phrase change_phrase(measure by, const site_change *each) {
    phrase size = by == BY_WAIT ? fine_duration_phrase(fabs(each->change))
                                : bytes_with_margin_phrase(fabs(each->change), each->margin);
    return make_phrase("%s%s", each->change > 0 ? "+" : each->change < 0 ? "-" : "", size.text);
}

static void put_site(measure by, const site_change *each, const tenure_module *program) {
    set_style(stdout, !each->is_beyond_noise ? STYLE_DIM
                      : each->change > 0     ? STYLE_ALARM
                                             : STYLE_PLAIN);
    put_right_aligned(stdout, change_phrase(by, each).text, CHANGE_WIDTH);
    set_style(stdout, STYLE_PLAIN);
    for (int side = 0; side < SIDES; side++) {
        put_right_aligned(stdout, amount_phrase(by, estimate_bytes(&each->sums[side])).text,
                          SIDE_WIDTH);
    }
    line_writer line = {stdout, SITE_COLUMN, SCREEN_WIDTH - SITE_COLUMN, 0, INT16_MAX};
    const char *heap = each->position.trace->heap;
    fputs("   ", stdout);
    put_function(&line, "", each->position, program, STYLE_BOLD);
    if (*heap && strcmp(heap, MALLOC_HEAP) != 0) {
        put_piece(&line, "  ", format_string("[heap %s]", heap), STYLE_PLAIN);
    }
    putchar('\n');
}

static void put_as_text(const comparison *subject) {
    const view_options *options = &subject->options[AFTER];
    put_filters(&subject->sources[AFTER], stdout);
    for (int side = 0; side < SIDES; side++) {
        fputs(side == BEFORE ? "before: " : "after:  ", stdout);
        put_total(&subject->processes[side], options->by, stdout);
        putchar('\n');
    }
    size_t changed = 0;
    for (size_t i = 0; i < subject->changes.sites.count; i++) {
        const site_change *each = &subject->changes.sites.items[i];
        bool is_shown = options->lists_all || (each->is_beyond_noise && i < MAX_SITES);
        if (is_shown && (i == 0 || each->is_beyond_noise != each[-1].is_beyond_noise)) {
            printf("\n%*s%*s%*s   SITE\n", CHANGE_WIDTH,
                   each->is_beyond_noise ? "CHANGE" : "WITHIN THE NOISE", SIDE_WIDTH, "BEFORE",
                   SIDE_WIDTH, "AFTER");
        }
        if (is_shown) {
            put_site(options->by, each, subject->processes[AFTER].items->program);
        }
        changed += each->is_beyond_noise;
    }
    size_t count = subject->changes.sites.count;
    printf("\nChanged beyond sampling noise: %s of %s site%s.%s\n",
           changed ? count_phrase((double)changed).text : "none", count_phrase((double)count).text,
           plural(count),
           options->lists_all || (changed == count && count <= MAX_SITES)
               ? ""
               : " --all lists every site.");
    put_warnings(&subject->warnings, stdout);
}

static json_t *site_json(measure by, const site_change *each) {
    json_t *object = json_pack("{s:s}", "site", position_function(each->position));
    SET("heap", text_or_null(each->position.trace->heap));
    SET("before", amount_json(by, estimate_bytes(&each->sums[BEFORE])));
    SET("after", amount_json(by, estimate_bytes(&each->sums[AFTER])));
    SET("change", amount_json(by, each->change));
    SET("margin", amount_json(by, each->margin));
    SET("significant", json_boolean(each->is_beyond_noise));
    return object;
}

static void put_as_json(const comparison *subject) {
    measure by = subject->options[AFTER].by;
    json_t *sites = json_array();
    for (size_t i = 0; i < subject->changes.sites.count; i++) {
        json_array_append_new(sites, site_json(by, &subject->changes.sites.items[i]));
    }
    json_t *object = new_document(&subject->warnings);
    SET("by", json_string(measure_names[by]));
    SET("unit", unit_json(by));
    SET("sites", sites);
    put_document(object, stdout);
}

static int judge_and_show(comparison *subject) {
    const view_options *options = &subject->options[AFTER];
    bool has_some = has_weights(&subject->sources[BEFORE], &subject->processes[BEFORE]) ||
                    has_weights(&subject->sources[AFTER], &subject->processes[AFTER]);
    for (int side = 0; side < SIDES; side++) {
        if (subject->processes[side].count == 0 || !has_some) {
            return complain_of_nothing(&subject->sources[side], options->by);
        }
    }
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < subject->processes[side].count; i++) {
            difference_add(&subject->changes, side, &subject->processes[side].items[i], options->by,
                           &subject->sources[side].wrappers);
        }
        warning_list more = warnings_of(&subject->sources[side], &subject->processes[side]);
        for (size_t i = 0; i < more.count; i++) {
            add_warning(&subject->warnings, more.items[i]);
        }
        free(more.items);
    }
    difference_judge(&subject->changes);
    (options->wants_json ? put_as_json : put_as_text)(subject);
    return STATUS_OK;
}

static int compare(const view_options *options, char *const *paths, int count) {
    comparison subject = {.options = {*options, *options}};
    if (count == 1) {
        subject.options[BEFORE].chosen.until = options->chosen.since;
        subject.options[BEFORE].chosen.until.takes_nearest = true;
        subject.options[BEFORE].chosen.since = subject.options[AFTER].chosen.since = (moment){0};
    }
    for (int side = 0; side < SIDES; side++) {
        subject.sources[side] = view_open(paths[side % count], &subject.options[side]);
        subject.processes[side] =
            weigh_view(&subject.sources[side], &subject.options[side].chosen, options->by);
    }
    int status = judge_and_show(&subject);
    for (int side = 0; side < SIDES; side++) {
        weighed_processes_free(&subject.processes[side]);
        view_close(&subject.sources[side]);
    }
    free(subject.changes.sites.items);
    string_list_free(&subject.warnings);
    return status;
}

int diff_command(int argc, char **argv) {
    static const struct option known[] = {VALUED("by", BY), FLAG("json", JSON), FLAG("all", ALL),
                                          FILTER_OPTIONS,   NAMING_OPTIONS,     LAST_OPTIONS};
    view_options options = {0};
    int status =
        view_options_parse(&options, &(view_syntax){.help = help, .options = known}, argc, argv);
    int count = argc - optind;
    if (status == GO_ON && (count == SIDES || (count == 1 && options.chosen.since.kind))) {
        status = compare(&options, argv + optind, count);
    } else if (status == GO_ON) {
        complain("diff takes two PATHs, or one and --since; see 'tenure diff --help'");
        status = STATUS_WRONG_CALL;
    }
    view_options_free(&options);
    return status;
}
