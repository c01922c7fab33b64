load("//bazel:rules.bzl", "adapter_library")

adapter_library(
    name = "libtenure_boehm.so.0",
    deps = [
        "//base",
        "//base/clone",
        "//include:tenure_boehm",
    ],
)
