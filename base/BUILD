load("//bazel:rules.bzl", "tenure_library")

# Safe inside a host: nothing here calls malloc.
tenure_library(
    name = "base",
    visibility = ["//:__subpackages__"],
    deps = ["//platform:os"],
)
