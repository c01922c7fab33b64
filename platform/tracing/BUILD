load("//bazel:rules.bzl", "tenure_library")

# For the command alone: nothing here runs inside a host.
tenure_library(
    name = "tracing",
    visibility = ["//cli/attach:__pkg__"],
    deps = ["//platform"],
)
