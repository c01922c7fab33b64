/* The file in which a runtime lists the code that it generates: /tmp/perf-PID.map. Each line is
 * "START SIZE NAME", with the numbers in hexadecimal. Anybody can write in /tmp, so nothing in the
 * file is trusted. */
#pragma once

#include "base/address_range.h"

enum { MAX_PERF_MAP_SIZE = 64 << 20, LONGEST_PERF_MAP_LINE = 1024 };

typedef struct perf_map_path {
    char text[sizeof "/tmp/perf-2147483647.map"];
} perf_map_path;

perf_map_path perf_map_own_path(void);

/* 0 if there is none. It takes no descriptor, so any thread may ask. */
uint32_t perf_map_size(const perf_map_path *path);

typedef struct perf_map {
    int file; /* negative if there is none, or if it is refused */
    uint32_t size;
    int64_t written_ns;
    const char *problem; /* why it is refused, as in "is not a regular file"; or NULL */
} perf_map;

/* This process's. The caller closes the file. */
perf_map perf_map_open(void);

typedef struct perf_map_line {
    address_range code;
    const char *name;
    uint32_t end; /* the size of the file once this line was in it */
} perf_map_line;

/* Passes over lines that make no sense or have no end yet, and cuts long names. False if the file
 * could not be read to its end. */
bool perf_map_read(const perf_map *map, void (*visit)(void *context, const perf_map_line *line),
                   void *context);
