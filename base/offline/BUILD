load("//bazel:rules.bzl", "tenure_library")

# These call malloc, so nothing that runs inside a host may use them.
tenure_library(
    name = "offline",
    visibility = [
        "//analysis:__pkg__",
        "//bench:__pkg__",
        "//cli:__subpackages__",
        "//decoder:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//base"],
)
