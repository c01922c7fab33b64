load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "analysis",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lm"],
    visibility = [
        "//cli:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//base/offline",
        "//decoder",
        "//format",
        "//include:tenure",
        "//include:tenure_reader",
    ],
)
