load("//bazel:rules.bzl", "tenure_library")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.h"]))

tenure_library(
    name = "tenure",
    hdrs = [
        "tenure.h",
        "tenure_host.h",
        "tenure_paths.h",
        "tenure_probes.h",
    ],
    includes = ["."],
)

[tenure_library(
    name = name,
    hdrs = [name + ".h"],
    includes = ["."],
    deps = deps,
) for name, deps in {
    "tenure_boehm": [":tenure"],
    "tenure_lua": [":tenure"],
    "tenure_reader": [],
}.items()]
