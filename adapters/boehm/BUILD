load("//bazel:rules.bzl", "adapter_library")

adapter_library(
    name = "libtenure_boehm.so.0",
    deps = [
        "//holders/clone",
        "//include:tenure_boehm",
    ],
)
