load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "probes",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//checkpoint:__pkg__",
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//glibc:layout",
        "//include:tenure",
        "//stacks",
    ],
)
