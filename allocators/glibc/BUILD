load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "layout",
    hdrs = ["layout.h"],
    visibility = [
        "//platform:__pkg__",
        "//probes:__pkg__",
    ],
)

tenure_library(
    name = "glibc",
    visibility = ["//adapters/malloc:__pkg__"],
    deps = [
        "//holders/clone",
        "//include:tenure",
    ],
)
