load("//bazel:rules.bzl", "tenure_library")

exports_files(["layouts.c", "layouts.h"])

# A part of the preloaded library. Python's own functions come from the host.
tenure_library(
    name = "python",
    visibility = ["//adapters/malloc:__pkg__"],
    deps = [
        "//adapters:uncounted",
        "//holders/clone",
        "//include:tenure",
        "//platform",
    ],
)
