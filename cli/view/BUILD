load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "view",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//cli:__subpackages__"],
    deps = [
        "//analysis",
        "//cli/terminal",
        "@tenure_system//:jansson",
    ],
)
