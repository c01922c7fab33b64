load("//bazel:rules.bzl", "tenure_library")

package(default_visibility = ["//visibility:public"])

exports_files([
    "tenure.h",
    "tenure_reader.h",
])

tenure_library(
    name = "tenure",
    hdrs = ["tenure.h"],
    includes = ["."],
)

tenure_library(
    name = "tenure_reader",
    hdrs = ["tenure_reader.h"],
    includes = ["."],
)
