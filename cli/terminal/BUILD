load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "terminal",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//cli:__subpackages__"],
    deps = [
        "//base",
        "//base/offline",
    ],
)
