load("//bazel:rules.bzl", "adapter_library", "tenure_library")

adapter_library(
    name = "libtenure_preload.so",
    deps = [
        ":hooks",
        "//adapters:uncounted",
        "//adapters/python",
        "//allocators",
    ],
)

tenure_library(
    name = "hooks",
    hdrs = ["hooks.h"],
    visibility = ["//tests/adapters:__pkg__"],
    deps = [
        "//include:tenure",
        "//platform",
    ],
)
