load("//bazel:rules.bzl", "file_tree")

package(default_visibility = ["//visibility:public"])

exports_files(["docs/embedding.md"])

filegroup(
    name = "manual",
    srcs = ["README.md"] + glob(["docs/*"]),
)

alias(
    name = "tenure",
    actual = "//runtime",
)

alias(
    name = "tenure_reader",
    actual = "//decoder",
)

# What scripts/install copies, as bazel-bin/dist. The tests run it too.
file_tree(
    name = "dist",
    files = {
        "bin/tenure": "//cli:tenure",
        "include/tenure.h": "//include:tenure.h",
        "include/tenure_boehm.h": "//include:tenure_boehm.h",
        "include/tenure_lua.h": "//include:tenure_lua.h",
        "include/tenure_reader.h": "//include:tenure_reader.h",
        "lib/libtenure.a": "//runtime:libtenure.a",
        "lib/libtenure.so.0": "//runtime:libtenure.so.0",
        "lib/libtenure_boehm.so.0": "//adapters/boehm:libtenure_boehm.so.0",
        "lib/libtenure_lua.so.0": "//adapters/lua:libtenure_lua.so.0",
        "lib/libtenure_preload.so": "//adapters/malloc:libtenure_preload.so",
        "lib/libtenure_reader.so.0": "//decoder:libtenure_reader.so.0",
        "lib/lua/5.4/tenure.so": "//adapters/lua:libtenure_lua.so.0",
        "lib/pkgconfig/tenure-boehm.pc": "//bazel:tenure-boehm.pc",
        "lib/pkgconfig/tenure-lua.pc": "//bazel:tenure-lua.pc",
        "lib/pkgconfig/tenure.pc": "//bazel:tenure.pc",
        "lib/pkgconfig/tenure-reader.pc": "//bazel:tenure-reader.pc",
        "share/tenure/tenure-alerts.yml": "//fleet:tenure-alerts.yml",
        "share/tenure/tenure-export@.service": "//fleet:tenure-export@.service",
        "share/tenure/tenure-export@.timer": "//fleet:tenure-export@.timer",
    },
)
