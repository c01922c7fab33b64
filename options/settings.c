#include "options/settings.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define KIB 1024.0
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define SPACES " \t\r\n"

typedef struct unit {
    const char *spellings; /* each between spaces */
    double factor;
} unit;

static const unit size_units[] = {
    {"  b byte bytes ", 1}, {" k kb ki kib ", KIB},        {" m mb mi mib ", MIB},
    {" g gb gi gib ", GIB}, {" t tb ti tib ", 1024 * GIB}, {NULL, 0},
};
static const unit time_units[] = {
    {" us µs usec ", 1e-6},
    {" ms msec ", 1e-3},
    {"  s sec secs second seconds ", 1},
    {" m min mins minute minutes ", 60},
    {" h hr hrs hour hours ", 3600},
    {" d day days ", 86400},
    {NULL, 0},
};
static const unit percent_units[] = {{"  % ", 1}, {NULL, 0}};

typedef struct quantity {
    const char *name;
    size_t offset; /* in tenure_options: of a uint64_t for a size, else of a double */
    const unit *units;
    double lowest, highest;
    bool can_be_auto;
    const char *expected;
} quantity;

static const quantity quantities[] = {
    {"interval", offsetof(tenure_options, interval), size_units, 1, 1024 * GIB, true,
     "auto or a size from 1 to 1T, such as 64k"},
    {"budget", offsetof(tenure_options, budget_percent), percent_units, 0.001, 100, false,
     "a percentage from 0.001 to 100, such as 0.5"},
    {"rotate", offsetof(tenure_options, rotate_seconds), time_units, 0.001, 86400, true,
     "auto or a duration from 1ms to 24h, such as 5s"},
    {"max-disk", offsetof(tenure_options, max_disk), size_units, 16 * KIB, 1024 * GIB, false,
     "a size from 16k to 1T, such as 64M"},
    {"max-memory", offsetof(tenure_options, max_memory), size_units, 4 * MIB, 1024 * GIB, false,
     "a size from 4M to 1T, such as 32M"},
    {"search-deadline", offsetof(tenure_options, search_seconds), time_units, 0.001, 86400, false,
     "a duration from 1ms to 24h, such as 60s"},
    {"long-wait", offsetof(tenure_options, long_wait_seconds), time_units, 1e-6, 86400, false,
     "a duration from 1us to 24h, such as 1ms"},
    {NULL, 0, NULL, 0, 0, false, NULL},
};

static const char *const background_names[] = {
    [TENURE_BACKGROUND_AUTO] = "auto",
    [TENURE_BACKGROUND_ALWAYS] = "always",
    [TENURE_BACKGROUND_NEVER] = "never",
};

__attribute__((format(printf, 2, 3))) static bool fail(settings *target, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(target->error, sizeof target->error, format, arguments);
    va_end(arguments);
    return false;
}

void settings_init(settings *target) {
    *target = (settings){
        .options = {.struct_size = sizeof(tenure_options),
                    .budget_percent = 0.5,
                    .search_seconds = 60,
                    .long_wait_seconds = 0.001,
                    .max_disk = (uint64_t)(64 * MIB),
                    .max_memory = (uint64_t)(32 * MIB)},
        .directory = "tenure-recording",
    };
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* Reads a number and its unit, and moves past them. NULL if either is wrong. strtod would follow
 * the host's locale. */
static const unit *read_amount(const char **text, const unit *units, bool needs_unit,
                               double *amount) {
    double digits = 0;
    double divisor = 1;
    bool has_point = false;
    const char *at = *text;
    for (; is_digit(*at) || (*at == '.' && !has_point); at++) {
        if (*at == '.') {
            has_point = true;
        } else {
            digits = 10 * digits + (*at - '0');
            divisor *= has_point ? 10 : 1;
        }
    }
    const char *suffix = at + strspn(at, SPACES);
    size_t length = strcspn(suffix, "0123456789" SPACES);
    char spelling[16];
    if (at - *text == has_point || length + sizeof "  " > sizeof spelling ||
        (length == 0 && (needs_unit || *suffix))) {
        return NULL;
    }
    snprintf(spelling, sizeof spelling, " %.*s ", (int)length, suffix);
    while (units->spellings && !strcasestr(units->spellings, spelling)) {
        units++;
    }
    *text = suffix + length + strspn(suffix + length, SPACES);
    *amount = digits * units->factor / divisor;
    return units->spellings ? units : NULL;
}

/* Returns -1 for anything but a number and a unit. A duration may have several, the largest first.
 */
static double parse_quantity(const char *text, const unit *units) {
    double sum = 0;
    const unit *larger = NULL;
    do {
        double amount = 0;
        const unit *found = read_amount(&text, units, larger != NULL, &amount);
        if (!found || (larger && (units != time_units || found >= larger))) {
            return -1;
        }
        sum += amount;
        larger = found;
    } while (*text);
    return isfinite(sum) ? sum : -1;
}

double parse_size(const char *text) {
    return parse_quantity(text, size_units);
}

double parse_seconds(const char *text) {
    return parse_quantity(text, time_units);
}

static double load(const tenure_options *options, const quantity *field) {
    const void *place = (const char *)options + field->offset;
    return field->units == size_units ? (double)*(const uint64_t *)place : *(const double *)place;
}

static void store(tenure_options *options, const quantity *field, double value) {
    void *place = (char *)options + field->offset;
    if (field->units == size_units) {
        *(uint64_t *)place = (uint64_t)value;
    } else {
        *(double *)place = value;
    }
}

static bool is_in_range(const quantity *field, double value) {
    return value >= field->lowest && value <= field->highest;
}

static bool take_quantity(settings *target, const quantity *field, const char *text) {
    bool is_auto = field->can_be_auto && strcasecmp(text, "auto") == 0;
    double value = is_auto ? 0 : parse_quantity(text, field->units);
    if (!is_auto && !is_in_range(field, value)) {
        return fail(target, "%s is '%.60s', but must be %s", field->name, text, field->expected);
    }
    store(&target->options, field, value);
    return true;
}

static bool take_directory(settings *target, const char *path) {
    size_t size = strlen(path) + 1;
    if (size == 1 || size > sizeof target->directory) {
        return fail(target, "the directory's name is %s", size == 1 ? "empty" : "too long");
    }
    memcpy(target->directory, path, size);
    return true;
}

/* No shell expands the tilde in a variable's value, or in --output=~/x. */
static bool take_typed_directory(settings *target, const char *path) {
    bool is_in_home = path[0] == '~' && (path[1] == '\0' || path[1] == '/');
    if (!is_in_home) {
        return path[0] == '~' && strchr(path, '/')
                   ? fail(target, "the directory is '%.60s', but only ~/ is expanded", path)
                   : take_directory(target, path);
    }
    const char *home = secure_getenv("HOME");
    if (!home || !*home) {
        return fail(target, "the directory is '%.60s', but HOME is not set", path);
    }
    int length = snprintf(target->directory, sizeof target->directory, "%s%s", home, path + 1);
    return (size_t)length < sizeof target->directory ||
           fail(target, "the directory's name is too long");
}

static bool take_background(settings *target, const char *text) {
    for (tenure_background mode = 0; mode <= TENURE_BACKGROUND_NEVER; mode++) {
        if (strcasecmp(text, background_names[mode]) == 0) {
            target->options.background = mode;
            return true;
        }
    }
    return fail(target, "background is '%.60s', but must be auto, always or never", text);
}

/* -1 for a word that is neither. A bare name has the value "". */
static int parse_switch(const char *text) {
    char spelling[16];
    snprintf(spelling, sizeof spelling, " %.12s ", text);
    return strcasestr("  1 on yes true ", spelling)   ? 1
           : strcasestr(" 0 off no false ", spelling) ? 0
                                                      : -1;
}

static bool take_switch(settings *target, const char *name, const char *text) {
    int is_on = parse_switch(text);
    if (is_on < 0) {
        return fail(target, "%s is '%.60s', but must be on or off", name, text);
    }
    if (strcmp(name, "locks") == 0) {
        target->options.locks = is_on;
    } else if (strcmp(name, "early-paths") == 0) {
        target->searches_early = is_on;
    } else if (strstr(name, "children")) {
        target->leaves_out_children = is_on != (strcmp(name, "children") == 0);
    } else if (strstr(name, "python")) {
        target->leaves_out_python = is_on != (strcmp(name, "python") == 0);
    } else {
        target->options.paths =
            is_on == (strcmp(name, "paths") == 0) ? TENURE_PATHS_AT_EXIT : TENURE_PATHS_NEVER;
    }
    return true;
}

static bool is_switch(const char *name) {
    return strcmp(name, "paths") == 0 || strcmp(name, "no-paths") == 0 ||
           strcmp(name, "locks") == 0 || strcmp(name, "children") == 0 ||
           strcmp(name, "no-children") == 0 || strcmp(name, "python") == 0 ||
           strcmp(name, "no-python") == 0 || strcmp(name, "early-paths") == 0;
}

static bool take_seed(settings *target, const char *text) {
    uint64_t seed = 0;
    bool valid = *text != '\0';
    for (const char *at = text; valid && *at; at++) {
        valid = is_digit(*at) && !__builtin_mul_overflow(seed, 10, &seed) &&
                !__builtin_add_overflow(seed, *at - '0', &seed);
    }
    if (!valid) {
        return fail(target, "seed is '%.60s', but must be a whole number, such as 7", text);
    }
    target->options.seed = seed ? seed : UINT64_MAX; /* in the struct, 0 means random */
    return true;
}

static const struct {
    const char *name;
    bool (*take)(settings *target, const char *text);
} worded_options[] = {{"directory", take_typed_directory},
                      {"background", take_background},
                      {"seed", take_seed},
                      {NULL, NULL}};

static bool is_option(const char *name) {
    bool is_known = is_switch(name);
    for (const quantity *field = quantities; field->name; field++) {
        is_known |= strcmp(name, field->name) == 0;
    }
    for (size_t i = 0; worded_options[i].name; i++) {
        is_known |= strcmp(name, worded_options[i].name) == 0;
    }
    return is_known;
}

bool settings_take_value(settings *target, const char *name, const char *value) {
    for (const quantity *field = quantities; field->name; field++) {
        if (strcmp(name, field->name) == 0) {
            return take_quantity(target, field, value);
        }
    }
    for (size_t i = 0; worded_options[i].name; i++) {
        if (strcmp(name, worded_options[i].name) == 0) {
            return worded_options[i].take(target, value);
        }
    }
    if (is_switch(name)) {
        return take_switch(target, name, value);
    }
    return fail(target,
                "there is no option '%.60s'; there are directory, interval, budget, rotate, "
                "max-disk, max-memory, background, seed, paths, early-paths, search-deadline, "
                "locks, long-wait, no-children and no-python",
                name);
}

/* Lists */

/* Besides the comma, these part entries where another option follows, as in the sanitizers' lists.
 */
#define WEAK_SEPARATORS ":;" SPACES

enum { LONGEST_NAME = 64 };

/* Returns what follows the name. `--max-disk`, `max_disk` and `MAX_DISK` are one name. */
static const char *read_name(const char *at, char name[LONGEST_NAME]) {
    size_t length = 0;
    for (at += strspn(at, "\"-_"); !strchr("=," WEAK_SEPARATORS, *at) && length + 1 < LONGEST_NAME;
         at++) {
        if (*at != '"') {
            name[length++] = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
        }
    }
    name[length] = '\0';
    return at;
}

/* Whether a value can end here. In a folder's name, a last word such as "locks" is no switch. */
static bool ends_value(const char *at, bool may_end_in_switch) {
    for (bool has_switch = false;; has_switch = true) {
        const char *next = at + strspn(at, WEAK_SEPARATORS);
        if (!*next || *next == ',') {
            return may_end_in_switch || (!has_switch && next == at);
        }
        char name[LONGEST_NAME];
        const char *after = read_name(next, name);
        if (next == at || !is_option(name)) {
            return false;
        }
        if (after[strspn(after, SPACES)] == '=' || !is_switch(name)) {
            return after[strspn(after, SPACES)] == '=';
        }
        at = after;
    }
}

/* A single quote counts only around a whole value, since a name may have an apostrophe. */
static const char *closing_single_quote(const char *value) {
    const char *close = *value == '\'' ? strchr(value + 1, '\'') : NULL;
    return close && ends_value(close + 1, true) ? close : NULL;
}

/* Copies a value without its quotes and outer spaces. Returns where it ends, or NULL for an open
 * quote or a value that does not fit. */
static const char *read_value(const char *at, bool may_end_in_switch, char value[OS_PATH_MAX]) {
    at += strspn(at, SPACES);
    const char *close = closing_single_quote(at);
    if (close) {
        int length = snprintf(value, OS_PATH_MAX, "%.*s", (int)(close - at - 1), at + 1);
        return length < OS_PATH_MAX ? close + 1 : NULL;
    }
    if (at[0] == '\'' && (at[1] == '/' || at[1] == '~')) {
        return NULL;
    }
    size_t length = 0;
    size_t trimmed = 0;
    bool quoted = false;
    for (; *at && (quoted || !ends_value(at, may_end_in_switch)); at++) {
        if (*at == '"') {
            quoted = !quoted;
            may_end_in_switch = true;
            continue;
        }
        if (quoted && *at == '\\' && at[1]) {
            at++;
        }
        if (length + 1 == OS_PATH_MAX) {
            return NULL;
        }
        value[length++] = *at;
        trimmed = quoted || !strchr(SPACES, *at) ? length : trimmed;
    }
    value[trimmed] = '\0';
    return quoted ? NULL : at;
}

bool settings_take_list(settings *target, const char *list) {
    for (const char *at = list;;) {
        const char *entry = at + strspn(at, "," WEAK_SEPARATORS);
        if (!*entry) {
            return true;
        }
        bool follows_weak_separator = at > list && !memchr(at, ',', (size_t)(entry - at));
        char name[LONGEST_NAME];
        char value[OS_PATH_MAX] = "";
        at = read_name(entry, name);
        const char *equals = at + strspn(at, SPACES);
        if (*equals == '=') {
            at = read_value(equals + 1, follows_weak_separator || strcmp(name, "directory") != 0,
                            value);
        } else if (!is_switch(name)) {
            return fail(target, "expected NAME=VALUE at '%.60s'; quote a value that has a comma",
                        entry);
        }
        if (!at) {
            return fail(target, "the value of %s is too long or lacks its closing quote", name);
        }
        if (!settings_take_value(target, name, value)) {
            return false;
        }
    }
}

bool settings_understands(const void *public_struct, size_t struct_size, size_t known_size) {
    const size_t implausible_size = 4096;
    if (struct_size < known_size || struct_size > implausible_size) {
        return false;
    }
    for (size_t i = known_size; i < struct_size; i++) {
        if (((const char *)public_struct)[i] != 0) {
            return false;
        }
    }
    return true;
}

bool settings_take_struct(settings *target, const tenure_options *options) {
    if (!settings_understands(options, options->struct_size, sizeof *options)) {
        return fail(target, "the options did not start as TENURE_OPTIONS_INIT, or need a newer "
                            "library");
    }
    for (const quantity *field = quantities; field->name; field++) {
        double value = load(options, field);
        if (value != 0 && !is_in_range(field, value)) {
            return fail(target, "%s is %g, but must be %s", field->name, value, field->expected);
        }
        if (value != 0) {
            store(&target->options, field, value);
        }
    }
    if (options->background > TENURE_BACKGROUND_NEVER) {
        return fail(target, "background must be a tenure_background");
    }
    if (options->paths > TENURE_PATHS_NEVER) {
        return fail(target, "paths must be a tenure_paths");
    }
    target->options.background = options->background;
    target->options.paths = options->paths;
    target->options.locks = options->locks;
    target->options.seed = options->seed;
    target->options.lasts_until_exit = options->lasts_until_exit;
    target->options.rotates_only_on_poll = options->rotates_only_on_poll || options->sink;
    target->options.sink = options->sink;
    target->options.after_rotation = options->after_rotation;
    target->options.context = options->context;
    return (!options->directory || take_directory(target, options->directory)) &&
           (!options->list || settings_take_list(target, options->list));
}
