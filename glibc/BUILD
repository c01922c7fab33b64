load("//bazel:rules.bzl", "tenure_library")

# All that depends on glibc's private layout.

tenure_library(
    name = "threads",
    srcs = ["threads.c"],
    hdrs = [
        "layout.h",
        "threads.h",
    ],
    visibility = ["//roots:__pkg__"],
    deps = ["//base/clone"],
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
        "layout.h",
        "mapped_blocks.c",
        "mapped_blocks.h",
        "tracer.c",
    ],
    hdrs = ["tracer.h"],
    visibility = ["//adapters/malloc:__pkg__"],
    deps = [
        "//base",
        "//base/clone",
        "//include:tenure",
    ],
)
