#include "options/settings.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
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
    {"  b byte bytes ", 1}, {" k kb kib ", KIB},        {" m mb mib ", MIB},
    {" g gb gib ", GIB},    {" t tb tib ", 1024 * GIB}, {NULL, 0},
};
static const unit time_units[] = {
    {" us µs usec ", 1e-6},
    {" ms msec ", 1e-3},
    {"  s sec secs second seconds ", 1},
    {" m min mins minute minutes ", 60},
    {" h hr hour hours ", 3600},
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

/* Returns -1 for anything but a number and a unit. strtod would follow the host's locale. */
static double parse_quantity(const char *text, const unit *units) {
    double digits = 0;
    double divisor = 1;
    bool has_point = false;
    const char *at = text;
    for (; is_digit(*at) || (*at == '.' && !has_point); at++) {
        if (*at == '.') {
            has_point = true;
        } else {
            digits = 10 * digits + (*at - '0');
            divisor *= has_point ? 10 : 1;
        }
    }
    const char *suffix = at + strspn(at, SPACES);
    char spelling[16];
    if (at - text == has_point || strpbrk(suffix, SPACES) ||
        snprintf(spelling, sizeof spelling, " %s ", suffix) >= (int)sizeof spelling) {
        return -1;
    }
    for (; units->spellings; units++) {
        if (strcasestr(units->spellings, spelling)) {
            return digits * units->factor / divisor;
        }
    }
    return -1;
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
    } else {
        target->options.paths =
            is_on == (strcmp(name, "paths") == 0) ? TENURE_PATHS_AT_EXIT : TENURE_PATHS_NEVER;
    }
    return true;
}

static bool is_switch(const char *name) {
    return strcmp(name, "paths") == 0 || strcmp(name, "no-paths") == 0 ||
           strcmp(name, "locks") == 0;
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

bool settings_take_value(settings *target, const char *name, const char *value) {
    for (const quantity *field = quantities; field->name; field++) {
        if (strcmp(name, field->name) == 0) {
            return take_quantity(target, field, value);
        }
    }
    if (strcmp(name, "directory") == 0) {
        return take_directory(target, value);
    }
    if (strcmp(name, "background") == 0) {
        return take_background(target, value);
    }
    if (strcmp(name, "seed") == 0) {
        return take_seed(target, value);
    }
    if (is_switch(name)) {
        return take_switch(target, name, value);
    }
    return fail(
        target,
        "there is no option '%.60s'; there are directory, interval, budget, rotate, "
        "max-disk, max-memory, background, seed, paths, search-deadline, locks and long-wait",
        name);
}

/* Copies up to one of `stops`, without quotes and outer spaces. Returns where it stopped, or NULL
 * for an open quote or a word that does not fit. */
static const char *read_word(const char *at, const char *stops, char *word, size_t capacity) {
    size_t length = 0;
    size_t trimmed = 0;
    bool quoted = false;
    for (at += strspn(at, SPACES); *at && (quoted || !strchr(stops, *at)); at++) {
        if (*at == '"') {
            quoted = !quoted;
            continue;
        }
        if (quoted && *at == '\\' && at[1]) {
            at++;
        }
        if (length + 1 == capacity) {
            return NULL;
        }
        word[length++] = *at;
        trimmed = quoted || !strchr(SPACES, *at) ? length : trimmed;
    }
    word[trimmed] = '\0';
    return quoted ? NULL : at;
}

/* So that `--max-disk`, `max_disk` and `MAX_DISK` are one name. */
static const char *plain_name(char *name) {
    for (char *at = name; *at; at++) {
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    }
    return name + strspn(name, "-");
}

bool settings_take_list(settings *target, const char *list) {
    for (const char *at = list; *(at += strspn(at, "," SPACES));) {
        char name[64];
        char value[OS_PATH_MAX] = "";
        const char *entry = at;
        at = read_word(at, "=,", name, sizeof name);
        if (!at || (*at != '=' && !is_switch(plain_name(name)))) {
            return fail(target, "expected NAME=VALUE at '%.60s'; quote a value that has a comma",
                        entry);
        }
        at = read_word(at + (*at == '='), ",", value, sizeof value);
        if (!at) {
            return fail(target, "the value of %s is too long or lacks its closing quote", name);
        }
        if (!settings_take_value(target, plain_name(name), value)) {
            return false;
        }
    }
    return true;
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
