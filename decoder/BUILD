load("//bazel:rules.bzl", "tenure_library", "tenure_shared_library")

tenure_library(
    name = "decoder",
    visibility = [
        "//:__pkg__",
        "//analysis:__pkg__",
        "//cli:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//base/offline",
        "//format",
        "//include:tenure_reader",
        "@tenure_system//:libdw",
        "@tenure_system//:libiberty",
        "@tenure_system//:liblzma",
        "@tenure_system//:libzstd",
        "@tenure_system//:zlib",
    ],
    alwayslink = True,
)

tenure_shared_library(
    name = "libtenure_reader.so.0",
    exports = "exports.map",
    visibility = ["//:__pkg__"],
    deps = [":decoder"],
)
