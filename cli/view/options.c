#include "cli/view/options.h"

#include <strings.h>
#include <sys/stat.h>
#include <time.h>

#include "base/settings.h"
#include "cli/terminal/status.h"
#include "cli/terminal/terminal.h"

static void add_word(word_list *list, const char *word) {
    list->count -= list->count > 0;
    APPEND(*list) = word;
    APPEND(*list) = NULL;
}

/* In local time, unless it ends in Z or an offset. A time with no date is today's. */
static bool parse_clock_time(const char *text, double *unix_s) {
    static const char *const formats[] = {"%F %T", "%FT%T", "%F %R", "%FT%R", "%F", "%T", "%R"};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        struct tm when;
        localtime_r(&(time_t){time(NULL)}, &when);
        when.tm_hour = when.tm_min = when.tm_sec = 0;
        when.tm_isdst = -1;
        const char *zone = strptime(text, formats[i], &when);
        const char *end = zone && *zone ? strptime(zone, " %z", &when) : zone;
        if (end && !*end) {
            long offset_s = when.tm_gmtoff;
            *unix_s = (double)(*zone ? timegm(&when) - offset_s : mktime(&when));
            return true;
        }
    }
    return false;
}

static bool take_moment(moment *when, const char *name, const char *text) {
    *when = (moment){*text == '-' ? MOMENT_BEFORE_END : MOMENT_AFTER_START,
                     parse_seconds(text + (*text == '-' || *text == '+')), strcmp(name, "at") == 0};
    if (strcasecmp(text, "peak") == 0) {
        when->kind = MOMENT_PEAK;
    } else if (when->seconds < 0 && parse_clock_time(text, &when->seconds)) {
        when->kind = MOMENT_UNIX;
    } else if (when->seconds < 0) {
        complain("--%s is '%s', but must be peak or a time, such as 90s, -5min, 19:30 or "
                 "2026-12-25 19:30",
                 name, text);
        return false;
    }
    return true;
}

static bool take_measure(measure *by, const char *text) {
    for (*by = 0; *by < MEASURES; (*by)++) {
        if (strcasecmp(text, measure_names[*by]) == 0) {
            return true;
        }
    }
    complain("--by is '%s', but must be live, allocated or wait", text);
    return false;
}

static bool take_filter(selection *chosen, int option, const char *name, char *value) {
    if (option <= AT) {
        return take_moment(option == SINCE ? &chosen->since : &chosen->until, name, trimmed(value));
    }
    char *end = NULL;
    if (option == PID && ((chosen->pid = (int)strtol(value, &end, 10)) <= 0 || *trimmed(end))) {
        complain("--pid is '%s', but must be a process id", value);
        return false;
    }
    if (option == MIN_AGE && (chosen->least_age_s = parse_seconds(trimmed(value))) < 0) {
        complain("--min-age is '%s', but must be a duration, such as 30s", value);
        return false;
    }
    if (option == THREAD || option == HEAP || option == TYPE) {
        *(option == THREAD ? &chosen->thread
          : option == HEAP ? &chosen->heap
                           : &chosen->type) = trimmed(value);
    }
    return true;
}

static bool take_option(view_options *options, const struct option *known, int option,
                        char *value) {
    options->wants_json |= option == JSON;
    options->lists_all |= option == ALL;
    struct stat status;
    if (option == DEBUG_DIR && (stat(value, &status) != 0 || !S_ISDIR(status.st_mode))) {
        complain("--debug-dir is '%s', which is not a folder", value);
        return false;
    }
    if (option == DEBUG_DIR || option == SKIP) {
        add_word(option == SKIP ? &options->skipped : &options->debug_folders, value);
    }
    if (option < SINCE || option > MIN_AGE) {
        return option != BY || take_measure(&options->by, trimmed(value));
    }
    while (known->val != option) {
        known++;
    }
    char *earlier = options->filters;
    options->filters = format_string("%s%s--%s %s", earlier ? earlier : "", earlier ? " " : "",
                                     known->name, value);
    free(earlier);
    return take_filter(&options->chosen, option, known->name, value);
}

int view_options_parse(view_options *options, const view_syntax *syntax, int argc, char **argv) {
    phrase letters = make_phrase(":h%s", syntax->letters ? syntax->letters : "");
    for (int option;
         (option = next_option(argc, argv, letters.text, syntax->options)) != OPTION_END;) {
        if (option == OPTION_HELP) {
            fputs(syntax->help, stdout);
            return STATUS_OK;
        }
        bool is_taken = option >= JSON ? take_option(options, syntax->options, option, optarg)
                                       : option != OPTION_WRONG &&
                                             syntax->take_option(syntax->context, option, optarg);
        if (!is_taken) {
            return STATUS_WRONG_CALL;
        }
    }
    if (options->by != BY_LIVE && options->chosen.least_age_s > 0) {
        complain("--min-age is for live objects, and so not for --by %s",
                 measure_names[options->by]);
        return STATUS_WRONG_CALL;
    }
    return GO_ON;
}

void view_options_free(view_options *options) {
    free(options->filters);
    free(options->skipped.items);
    free(options->debug_folders.items);
}
