#include "decoder/jvm_names.h"

#include <string.h>

#include "base/offline/text.h"
#include "decoder/limits.h"
#include "platform/text_file.h"

enum { MAX_DIMENSIONS = 255 }; /* the JVM's own limit */

static const char *string_field(const tenure_value *parent, const char *name) {
    return tenure_value_field(parent, name).string;
}

/* Takes over the text. Equal texts get one address, which can then stand for them in a key. */
static const char *keep_text(catalog *names, char *text) {
    const char *kept = intern_text(names->shared, text);
    free(text);
    return kept;
}

static const char *primitive_named(char letter) {
    static const char letters[] = "BCDFIJSZ";
    static const char *const words[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? words[found - letters] : NULL;
}

const char *jvm_class_name(catalog *names, const tenure_value *class) {
    const char *name = string_field(class, "name");
    if (!name) {
        return NULL;
    }
    size_t dimensions = strspn(name, "[");
    dimensions = dimensions <= MAX_DIMENSIONS ? dimensions : 0;
    name += dimensions;
    size_t length = strlen(name);
    if (dimensions > 0 && name[0] == 'L' && name[length - 1] == ';') {
        name++;
        length -= 2;
    } else if (dimensions > 0 && length == 1 && primitive_named(name[0])) {
        name = primitive_named(name[0]);
        length = strlen(name);
    }
    char *text = allocate(length + 2 * dimensions + 1, 1);
    char *end = text;
    for (size_t i = 0; i < length; i++) {
        *end++ = name[i] == '/' ? '.' : name[i];
    }
    for (; dimensions > 0; dimensions--) {
        end = stpcpy(end, "[]");
    }
    return keep_text(names, text);
}

/* The structs below are their own keys, so their padding must be zero. */

const tenure_thread *jvm_thread(catalog *names, const tenure_value *thread) {
    const char *name = string_field(thread, "javaName");
    name = name ? name : string_field(thread, "osName");
    if (!name) {
        return NULL;
    }
    tenure_thread content;
    memset(&content, 0, sizeof content);
    content.name = intern_text(names->shared, *name ? name : "[unnamed]");
    content.os_id = (int)tenure_value_field(thread, "osThreadId").integer;
    return intern(names->shared, &content, sizeof content);
}

/* A recording does not name source files, so the class stands for one. */
static const tenure_module *module_of(catalog *names, const tenure_value *class, bool has_lines) {
    const char *name = jvm_class_name(names, class);
    tenure_module content;
    memset(&content, 0, sizeof content);
    content.name = name ? name : "?";
    content.path = has_lines && name ? intern_text(names->shared, string_field(class, "name")) : "";
    content.build_id = "";
    content.is_source = true;
    return intern(names->shared, &content, sizeof content);
}

static const tenure_function *function_of(catalog *names, const tenure_value *method,
                                          bool has_lines) {
    tenure_value class = tenure_value_field(method, "type");
    const char *name = string_field(method, "name");
    tenure_function content;
    memset(&content, 0, sizeof content);
    content.module = module_of(names, &class, has_lines);
    content.symbol =
        keep_text(names, format_string("%s.%s", content.module->name, name ? name : "?"));
    return intern(names->shared, &content, sizeof content);
}

const tenure_trace *jvm_trace(catalog *names, const tenure_value *stack, const tenure_value *class,
                              bool waits) {
    LIST(tenure_frame) frames = {0};
    tenure_value listed = tenure_value_field(stack, "frames");
    for (tenure_value frame;
         frames.count < MAX_DECODED_FRAMES && tenure_value_next(&listed, &frame);) {
        tenure_value method = tenure_value_field(&frame, "method");
        int64_t line = tenure_value_field(&frame, "lineNumber").integer;
        /* Java's own stack traces lack these too: they are the glue of lambdas. */
        if (!tenure_value_field(&method, "hidden").integer) {
            tenure_frame *added = &APPEND(frames);
            added->function = function_of(names, &method, line > 0);
            added->address = line > 0 ? (uint64_t)line : 0;
        }
    }
    stored_trace content;
    memset(&content, 0, sizeof content);
    content.public.heap = waits ? "" : JVM_HEAP;
    content.public.heap_index = waits ? TENURE_NO_HEAP : 0;
    content.public.type = jvm_class_name(names, class);
    content.public.depth = frames.count;
    content.public.is_cut =
        tenure_value_field(stack, "truncated").integer || frames.count == MAX_DECODED_FRAMES;
    if (frames.count > 0) {
        content.frames = intern(names->shared, frames.items, frames.count * sizeof(tenure_frame));
    }
    free(frames.items);
    return catalog_intern_trace(names, &content);
}

/* Such as "Threads, Stack Variable, Thread Name: main". */
static const char *describe_root(catalog *names, const tenure_value *root) {
    static const char *const fields[] = {"system", "type", "description"};
    text_builder builder;
    FILE *out = text_begin(&builder);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const char *part = string_field(root, fields[i]);
        if (part && *part && strcmp(part, "<unknown>") != 0) {
            fprintf(out, "%s%s", ftell(out) > 0 ? ", " : "", part);
        }
    }
    return keep_text(names, text_end(&builder));
}

const tenure_root *jvm_root(catalog *names, const tenure_value *root, const char *static_field) {
    tenure_root content;
    memset(&content, 0, sizeof content);
    content.description = describe_root(names, root);
    const char *thread =
        after_prefix(content.description, "Threads, Stack Variable, Thread Name: ");
    content.kind = root_kind_names[static_field ? ROOT_GLOBAL : thread ? ROOT_STACK : ROOT_RUNTIME];
    content.name = static_field ? intern_text(names->shared, static_field)
                   : thread     ? thread
                                : content.description;
    return intern(names->shared, &content, sizeof content);
}
