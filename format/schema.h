/* The types of a tenure chunk, stated once for the writer and the decoder. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "format/jfr.h"
#include "format/records.h"

/* The ids that the writer gives. A decoder goes by names. */
typedef enum type_id {
    TYPE_BOOLEAN = 2,
    TYPE_CHAR,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_STRING,

    TYPE_CONTENT_TYPE,
    TYPE_TIMESTAMP,
    TYPE_TIMESPAN,
    TYPE_DATA_AMOUNT,
    TYPE_MEMORY_ADDRESS,

    TYPE_SYMBOL,
    TYPE_CLASS_LOADER,
    TYPE_PACKAGE,
    TYPE_CLASS,
    TYPE_METHOD,
    TYPE_FRAME_TYPE,
    TYPE_STACK_FRAME,
    TYPE_STACK_TRACE,
    TYPE_THREAD_GROUP,
    TYPE_THREAD,
    TYPE_THREAD_STATE,
    TYPE_OLD_OBJECT,
    TYPE_REFERENCE,
    TYPE_OLD_OBJECT_FIELD,
    TYPE_OLD_OBJECT_ARRAY,
    TYPE_ROOT,
    TYPE_ROOT_SYSTEM,
    TYPE_ROOT_TYPE,

    EVENT_SAMPLE,
    EVENT_PROCESS,
    EVENT_SNAPSHOT,
    EVENT_THINNING,
    EVENT_MODULE,
    EVENT_EXITED_THREAD,
    EVENT_STACK_TOTAL,
    EVENT_HEAP_TOTAL,
    EVENT_SEARCH,
    EVENT_HOLDER,
    EVENT_GLOBAL,
    EVENT_RESIDENCE,
    EVENT_USAGE,
    EVENT_LOCKS,
    EVENT_WAIT_TOTAL,
    EVENT_LONG_WAIT,
    EVENT_THREAD_TOTAL,
    EVENT_CHECKSUM,
    EVENT_HOLDING,

    TYPE_ID_LIMIT,
    FIRST_TYPE_ID = TYPE_BOOLEAN,
} type_id;

typedef enum field_form { FIELD_INLINE, FIELD_KEY, FIELD_ARRAY } field_form;

/* A field with no member in its record is written as zero, or null. */
enum { NO_MEMBER = -1 };

typedef struct field_schema {
    const char *name;
    type_id type;
    field_form form;
    int member;   /* its offset in the type's record */
    type_id unit; /* an annotation type, or 0 */
} field_schema;

typedef struct type_schema {
    const char *name;
    const char *super_type;
    const field_schema *fields; /* up to one with no name */
    bool is_simple;             /* readers show it as its one field */
    bool is_unit;
    const char *unit_value; /* what a field with this unit passes as its value */
} type_schema;

extern const type_schema chunk_schema[TYPE_ID_LIMIT];
