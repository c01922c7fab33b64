load("//bazel:rules.bzl", "tenure_library")

# The report page's own files.
tenure_library(
    name = "page",
    visibility = ["//cli:__pkg__"],
)
