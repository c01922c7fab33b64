#include "decoder/generated_name.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdbool.h>

#include "base/offline/memory.h"
#include "platform/text_file.h"

/* Cuts ":NUMBER" off the end, and returns the number, or else 0. */
static unsigned cut_number(char *text) {
    char *colon = strrchr(text, ':');
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (digits == 0 || digits > 9 || colon[1 + digits]) {
        return 0;
    }
    *colon = '\0';
    return (unsigned)strtoul(colon + 1, NULL, 10);
}

/* What follows the kind of code and the mark of its tier, if this is JavaScript. */
static char *after_v8_kind(char *text) {
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (after_prefix(text, kinds[i])) {
            text += strlen(kinds[i]);
            return text + strspn(text, "~^+*'");
        }
    }
    return NULL;
}

/* "get size /app/my cache.js:12:9": the name and the file may both have spaces. */
static generated_name parse_v8(char *text) {
    static const char *const file_starts[] = {" file://", " node:", " /"};
    unsigned last = cut_number(text);
    unsigned before_last = cut_number(text);
    char *space = NULL;
    for (size_t i = 0; !space && i < sizeof file_starts / sizeof *file_starts; i++) {
        space = strstr(text, file_starts[i]);
    }
    space = space ? space : strrchr(text, ' ');
    const char *file = space ? space + 1 : "";
    if (space) {
        *space = '\0';
    }
    return (generated_name){
        copy_string(*text ? text : "(anonymous)"),
        copy_string(after_prefix(file, "file://") ? after_prefix(file, "file://") : file),
        before_last ? before_last : last};
}

/* The JVM's "void app.Cache.put(int)", and .NET's "instance void [App]
 * App.Cache::Put(int32)[Tier]", of which only the method is wanted: its tiers and overloads are one
 * function to a reader. */
static const char *method_in(char *text) {
    bool is_dotnet = fnmatch("* \\[*] *::*(*)\\[*]", text, 0) == 0;
    if (!is_dotnet && fnmatch("*[!: ] *.*[! ](*)", text, 0) != 0) {
        return text;
    }
    char *parameters = strchr(is_dotnet ? strstr(text, "::") : text, '(');
    char *start = parameters;
    for (int depth = 0; start > text && (depth > 0 || start[-1] != ' '); start--) {
        depth += (start[-1] == ']') - (start[-1] == '[');
    }
    if (start == parameters || (!is_dotnet && start != strchr(text, ' ') + 1)) {
        return text;
    }
    *parameters = '\0';
    return start;
}

static generated_name parse_one(const char *line, size_t length) {
    char *text = memcpy(allocate(length + 1, 1), line, length);
    while (length > 0 && isspace((unsigned char)text[length - 1])) {
        text[--length] = '\0';
    }
    char *script = after_v8_kind(text);
    generated_name name =
        script ? parse_v8(script)
               : (generated_name){copy_string(*text ? method_in(text) : "?"), copy_string(""), 0};
    free(text);
    return name;
}

generated_name parse_generated_name(const char *text) {
    generated_name name = parse_one(text, strcspn(text, "\n"));
    while ((text = strchr(text, '\n'))) {
        text++;
        generated_name other = parse_one(text, strcspn(text, "\n"));
        if (strcmp(name.function, other.function) != 0 || strcmp(name.file, other.file) != 0) {
            char *either = format_string("%s or %s", name.function, other.function);
            free(name.function);
            name.function = either;
            name.file[0] = '\0';
            name.line = 0;
        }
        free(other.function);
        free(other.file);
    }
    return name;
}
