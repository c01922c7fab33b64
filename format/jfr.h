/* The fixed parts of a JFR chunk. docs/format.md describes the whole. */
#pragma once

#define JFR_MAGIC "FLR"

/* Offsets in the header, whose numbers are big-endian. */
enum {
    JFR_MAJOR_AT = 4,
    JFR_MINOR_AT = 6,
    JFR_SIZE_AT = 8,
    JFR_LAST_CHECKPOINT_AT = 16,
    JFR_METADATA_AT = 24,
    JFR_START_TIME_AT = 32,
    JFR_DURATION_AT = 40,
    JFR_START_TICKS_AT = 48,
    JFR_TICKS_PER_S_AT = 56,
    JFR_STATE_AT = 64,
    JFR_FLAGS_AT = 67,
    JFR_HEADER_SIZE = 68,
};

enum { JFR_MAJOR = 2, JFR_MINOR = 1 };
enum { JFR_FLAG_VARINTS = 1, JFR_FLAG_LAST_CHUNK = 2 };
enum { JFR_METADATA_EVENT = 0, JFR_CHECKPOINT_EVENT = 1 };
enum { JFR_LONGEST_VARINT = 9 };

typedef enum jfr_string_tag {
    JFR_STRING_NULL,
    JFR_STRING_EMPTY,
    JFR_STRING_CONSTANT,
    JFR_STRING_UTF8,
    JFR_STRING_UTF16,
    JFR_STRING_LATIN1,
} jfr_string_tag;

#define JFR_EVENT_TYPE "jdk.jfr.Event"
#define JFR_ANNOTATION_TYPE "java.lang.annotation.Annotation"
