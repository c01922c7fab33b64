load("//bazel:rules.bzl", "tenure_library")

# For code that runs in the search's clone of the host.
tenure_library(
    name = "clone",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//adapters/boehm:__pkg__",
        "//glibc:__pkg__",
        "//roots:__pkg__",
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//base"],
)
