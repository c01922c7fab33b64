load("//bazel:rules.bzl", "tenure_library")

# All that depends on glibc's private layout.

tenure_library(
    name = "layout",
    hdrs = ["layout.h"],
    visibility = ["//probes:__pkg__"],
)

tenure_library(
    name = "threads",
    srcs = ["threads.c"],
    hdrs = ["threads.h"],
    visibility = ["//roots:__pkg__"],
    deps = [
        ":layout",
        "//base/clone",
    ],
)

tenure_library(
    name = "heap",
    srcs = [
        "arenas.c",
        "arenas.h",
        "block_index.c",
        "block_index.h",
        "heap_walk.c",
        "heap_walk.h",
        "mapped_blocks.c",
        "mapped_blocks.h",
        "tracer.c",
    ],
    hdrs = ["tracer.h"],
    visibility = ["//adapters/malloc:__pkg__"],
    deps = [
        ":layout",
        "//base",
        "//base/clone",
        "//include:tenure",
    ],
)
