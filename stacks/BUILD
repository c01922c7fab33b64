load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "stacks",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//checkpoint:__pkg__",
        "//probes:__pkg__",
        "//runtime:__pkg__",
        "//sampler:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//include:tenure",
    ],
)
