load("//bazel:rules.bzl", "tenure_library")

tenure_library(
    name = "uncounted",
    hdrs = ["uncounted.h"],
    visibility = ["//adapters:__subpackages__"],
    deps = ["//include:tenure"],
)
