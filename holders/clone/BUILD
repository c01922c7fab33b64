load("//bazel:rules.bzl", "tenure_library")

# For code that runs in the search's clone of the host.
tenure_library(
    name = "clone",
    visibility = [
        "//adapters/boehm:__pkg__",
        "//adapters/lua:__pkg__",
        "//adapters/python:__pkg__",
        "//allocators:__pkg__",
        "//holders:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//platform"],
)
