load("//bazel:rules.bzl", "adapter_library")

adapter_library(
    name = "libtenure_preload.so",
    deps = [
        "//allocators",
        "//include:tenure",
    ],
)
