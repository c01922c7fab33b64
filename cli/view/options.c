#include "cli/view/options.h"

#include <strings.h>
#include <time.h>

#include "cli/terminal/status.h"
#include "cli/terminal/terminal.h"
#include "options/settings.h"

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

static bool take_pid(int *pid, const char *text) {
    *pid = parse_pid(text);
    if (!*pid) {
        complain("--pid is '%s', but must be a process id", text);
    }
    return *pid != 0;
}

static bool take_age(double *age_s, const char *text) {
    *age_s = parse_seconds(text);
    if (*age_s < 0) {
        complain("--min-age is '%s', but must be a duration, such as 30s", text);
    }
    return *age_s >= 0;
}

static bool take_filter(view_options *options, int option, const char *name, char *value) {
    char *earlier = options->filters;
    options->filters =
        format_string("%s%s--%s %s", earlier ? earlier : "", earlier ? " " : "", name, value);
    free(earlier);
    selection *chosen = &options->chosen;
    value = trimmed(value);
    switch (option) {
    case THREAD:
        chosen->thread = value;
        return true;
    case HEAP:
        chosen->heap = value;
        return true;
    case TYPE:
        chosen->type = value;
        return true;
    case PID:
        return take_pid(&chosen->pid, value);
    case MIN_AGE:
        return take_age(&chosen->least_age_s, value);
    default:
        return take_moment(option == SINCE ? &chosen->since : &chosen->until, name, value);
    }
}

static bool take_debug_folder(word_list *folders, const char *path) {
    if (!is_folder(path)) {
        complain("--debug-dir is '%s', which is not a folder", path);
        return false;
    }
    add_word(folders, path);
    return true;
}

static bool take_option(view_options *options, const view_syntax *syntax, int option, char *value) {
    switch (option) {
    case OPTION_WRONG:
        return false;
    case JSON:
        options->wants_json = true;
        return true;
    case ALL:
        options->lists_all = true;
        return true;
    case INTERPRETER_FRAMES:
        options->keeps_interpreter_frames = true;
        return true;
    case SKIP:
        add_word(&options->skipped, value);
        return true;
    case DEBUG_DIR:
        return take_debug_folder(&options->debug_folders, value);
    case BY:
        return take_measure(&options->by, trimmed(value));
    case SINCE ... MIN_AGE:
        return take_filter(options, option, option_name(syntax->options, option), value);
    default:
        return syntax->take_option(syntax->context, option, value);
    }
}

int view_options_parse(view_options *options, const view_syntax *syntax, int argc, char **argv) {
    phrase letters = make_phrase(":h%s", syntax->letters ? syntax->letters : "");
    for (int option;
         (option = next_option(argc, argv, letters.text, syntax->options)) != OPTION_END;) {
        if (option == OPTION_HELP) {
            fputs(syntax->help, stdout);
            return STATUS_OK;
        }
        if (!take_option(options, syntax, option, optarg)) {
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
