/* A path stops at a static field, which is a global as any other. What the JVM has beyond it only
 * says why the class is loaded. */
#include "decoder/chains.h"
#include "decoder/jvm_names.h"
#include "decoder/limits.h"
#include "platform/text_file.h"

enum { STATIC_MODIFIER = 8 };

typedef struct path {
    const tenure_link *link;
    const char *static_field;
    size_t links; /* over MOST_LINKS if it does not end */
} path;

static path path_to(chunk_paths *paths, catalog *names, const tenure_value *object, int depth);

static path path_through(chunk_paths *paths, catalog *names, const tenure_value *reference,
                         int depth) {
    tenure_value object = tenure_value_field(reference, "object");
    if (object.kind != TENURE_VALUE_STRUCT) {
        return (path){0};
    }
    tenure_value field = tenure_value_field(reference, "field");
    const char *field_name = tenure_value_field(&field, "name").string;
    const char *description = tenure_value_field(&object, "description").string;
    const char *class_name = description ? after_prefix(description, "Class Name: ") : NULL;
    int64_t skipped = tenure_value_field(reference, "skip").integer;
    if (class_name && field_name && skipped <= 0 &&
        (tenure_value_field(&field, "modifiers").integer & STATIC_MODIFIER)) {
        return (path){.static_field =
                          own(&paths->owned, format_string("%s.%s", class_name, field_name))};
    }
    path above = path_to(paths, names, &object, depth + 1);
    tenure_value class = tenure_value_field(&object, "type");
    tenure_holder *holder = own(&paths->owned, NEW(tenure_holder));
    *holder = (tenure_holder){
        .type = jvm_class_name(names, &class), .is_cut = skipped > 0, .link = above.link};
    tenure_link *link = own(&paths->owned, NEW(tenure_link));
    *link = (tenure_link){holder, field_name, skipped > 0 ? (uint32_t)skipped : 0};
    return (path){link, above.static_field, above.links + 1};
}

/* A path is noted once it is whole, so links cannot loop. A JVM folds a path to 200 links, so a
 * much longer one is a loop in the file. */
static path path_to(chunk_paths *paths, catalog *names, const tenure_value *object, int depth) {
    const void *key = tenure_value_constant(object);
    const path *known = DICTIONARY_FIND(&paths->holders, key);
    if (known || depth > MOST_LINKS) {
        return known ? *known : (path){.links = MOST_LINKS + 1};
    }
    tenure_value reference = tenure_value_field(object, "referrer");
    path found = path_through(paths, names, &reference, depth);
    if (key &&
        !DICTIONARY_FIND(&paths->holders, key)) { /* in a loop, it has been noted meanwhile */
        *DICTIONARY_ADD(&paths->holders, key, path) = found;
    }
    return found;
}

void jvm_paths_follow(chunk_paths *paths, catalog *names, const tenure_value *event,
                      tenure_sample *sample) {
    tenure_value root = tenure_value_field(event, "root");
    tenure_value object = tenure_value_field(event, "object");
    if (root.kind != TENURE_VALUE_STRUCT) {
        return;
    }
    path found = path_to(paths, names, &object, 0);
    if (found.links <= MOST_LINKS) {
        sample->reach = TENURE_REACH_HELD;
        sample->root = jvm_root(names, &root, found.static_field);
        sample->link = found.link;
    }
}
