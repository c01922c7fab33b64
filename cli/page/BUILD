load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "page",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//cli:__pkg__"],
    deps = [
        "//cli/locks",
        "//cli/page/web",
        "//cli/report",
        "//cli/usage",
    ],
)
