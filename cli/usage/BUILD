load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "usage",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//cli:__pkg__",
        "//cli/page:__pkg__",
    ],
    deps = ["//cli/view"],
)
