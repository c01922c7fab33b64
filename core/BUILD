load("//bazel:rules.bzl", "checked_library")

checked_library(
    name = "core",
    visibility = [
        "//holders:__pkg__",
        "//probes:__subpackages__",
        "//tests:__subpackages__",
    ],
    checked_deps = ["//sampler"],
    alwayslink = True,
)
