load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "arena_shape",
    hdrs = ["arena_shape.h"],
    visibility = ["//probes:__pkg__"],
)

tenure_library(
    name = "allocators",
    srcs = glob(["**/*.c"]) + glob(["*/*.h"]),
    hdrs = ["allocator.h"],
    visibility = ["//adapters/malloc:__pkg__"],
    deps = [
        "//holders/clone",
        "//include:tenure",
    ],
)
