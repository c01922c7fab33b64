load("//bazel:rules.bzl", "checked_library", "tenure_library")

CHART = [
    "bars.c",
    "chart.c",
]

# `tenure usage` draws with it too.
tenure_library(
    name = "chart",
    srcs = CHART,
    hdrs = [source[:-1] + "h" for source in CHART],
    visibility = [
        "//cli:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//include:tenure",
    ],
)

checked_library(
    name = "usage",
    srcs = glob(["*.c"], exclude = CHART),
    hdrs = glob(["*.h"]),
    visibility = ["//checkpoint:__pkg__"],
    checked_deps = ["//core"],
    deps = [
        ":chart",
        "//writer",
    ],
    alwayslink = True,
)
