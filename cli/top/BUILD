load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "top",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//cli:__pkg__"],
    deps = ["//cli/view"],
)
