load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "checkpoint",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//format",
        "//probes",
        "//roots",
        "//sampler",
        "//stacks",
        "//writer",
    ],
)
