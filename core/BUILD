load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "core",
    visibility = [
        "//holders:__pkg__",
        "//probes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//sampler"],
    alwayslink = True,
)
