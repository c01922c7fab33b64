/* A JVM's threads, traces and roots, as the catalog has tenure's. Its keys may change their meaning
 * from chunk to chunk, so these go by their content. */
#pragma once

#include "decoder/catalog.h"

#define JVM_HEAP "java"

/* The arguments are an event's values, any of which may be null. */

/* As in Java's source: java.lang.Object[] for [Ljava/lang/Object;. NULL if it has no name. */
const char *jvm_class_name(catalog *names, const tenure_value *class);

/* NULL if it is not known. */
const tenure_thread *jvm_thread(catalog *names, const tenure_value *thread);

/* `class` is that of the objects, or of the monitors that it waits for. */
const tenure_trace *jvm_trace(catalog *names, const tenure_value *stack, const tenure_value *class,
                              bool waits);

/* `static_field` is NULL, or the name of the one on the path that is nearest to the sample. */
const tenure_root *jvm_root(catalog *names, const tenure_value *root, const char *static_field);
