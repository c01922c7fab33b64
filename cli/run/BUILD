load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "run",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//cli:__pkg__"],
    deps = [
        "//cli/terminal",
        "@tenure_system//:libdw",
    ],
)
