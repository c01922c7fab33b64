load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "roots",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//checkpoint:__pkg__",
        "//runtime:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//base/clone",
        "//format",
        "//glibc:threads",
        "//include:tenure",
    ],
    alwayslink = True,
)
