load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "report",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//cli:__pkg__",
        "//cli/export:__pkg__",
        "//cli/page:__pkg__",
    ],
    deps = [
        "//cli/view",
        "//platform",
    ],
)
