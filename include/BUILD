load("//bazel:rules.bzl", "tenure_library")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.h"]))

[tenure_library(
    name = name,
    hdrs = [name + ".h"],
    includes = ["."],
    deps = deps,
) for name, deps in {
    "tenure": [],
    "tenure_boehm": [":tenure"],
    "tenure_lua": [":tenure"],
    "tenure_reader": [],
}.items()]
