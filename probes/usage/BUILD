load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "chart",
    srcs = ["bars.c", "chart.c"],
    hdrs = ["bars.h", "chart.h"],
    visibility = [
        "//cli:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//include:tenure",
    ],
)

tenure_library(
    name = "usage",
    srcs = ["log.c", "meter.c"],
    hdrs = ["log.h", "meter.h"],
    visibility = [
        "//checkpoint:__pkg__",
        "//runtime:__pkg__",
    ],
    deps = [
        ":chart",
        "//platform",
    ],
)
