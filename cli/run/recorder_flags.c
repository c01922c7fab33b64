#include "cli/run/recorder_flags.h"

#include "base/offline/text.h"
#include "cli/terminal/terminal.h"

bool recorder_flags_begin(recorder_flags *flags) {
    flags->reports = true;
    flags->inherited = getenv(SETTINGS_VARIABLE) ?: "";
    if (!settings_take_list(&flags->checked, flags->inherited)) {
        complain("in " SETTINGS_VARIABLE ", %s", flags->checked.error);
        return false;
    }
    return true;
}

static bool take_setting(recorder_flags *flags, const char *name, char *value) {
    const char *plain = value ? trimmed(value) : "";
    if (!settings_take_value(&flags->checked, name, plain)) {
        complain("--%s", flags->checked.error);
        return false;
    }
    APPEND(flags->entries) = format_string("%s%s%s", name, value ? "=" : "", plain);
    return true;
}

bool recorder_flags_take(recorder_flags *flags, const struct option *options, int option,
                         char *value) {
    flags->reports &= option != NO_REPORT;
    if (option == OUTPUT && !settings_take_value(&flags->checked, "directory", value)) {
        complain("%s", flags->checked.error);
        return false;
    }
    return option < BUDGET || option > LONG_WAIT ||
           take_setting(flags, option_name(options, option), value);
}

/* Later entries win: the form's default, then the user's variable, then the flags. */
char *recorder_flags_list(const recorder_flags *flags, const char *report_defaults,
                          const char *folder) {
    text_builder builder;
    FILE *out = text_begin(&builder);
    if (flags->reports) {
        fprintf(out, "budget=5,paths,early-paths,%s", report_defaults);
    }
    fprintf(out, "%s%s", flags->inherited, *flags->inherited ? "," : "");
    for (size_t i = 0; i < flags->entries.count; i++) {
        fprintf(out, "%s,", flags->entries.items[i]);
    }
    fputs("directory=\"", out);
    for (; *folder; folder++) {
        fprintf(out, "%s%c", strchr("\"\\", *folder) ? "\\" : "", *folder);
    }
    fputc('"', out);
    return text_end(&builder);
}
