load("//bazel:rules.bzl", "SOURCE_COPTS", "tenure_shared_library")

tenure_shared_library(
    name = "libtenure_preload.so",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    additional_linker_inputs = ["//runtime:libtenure.so.0"],
    copts = SOURCE_COPTS + [
        # An allocator's exceptions pass through, and the compiler must not reason about malloc.
        "-fexceptions",
        "-fno-builtin",
    ],
    exports = "exports.map",
    linkopts = [
        "$(location //runtime:libtenure.so.0)",
        "-Wl,-rpath,$$ORIGIN",
    ],
    visibility = ["//:__pkg__"],
    deps = ["//include:tenure"],
)
