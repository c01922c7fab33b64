load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "TEST_COPTS", "tenure_test")

cc_library(
    name = "read_everything",
    testonly = True,
    srcs = ["read_everything.c"],
    hdrs = ["read_everything.h"],
    copts = TEST_COPTS,
    deps = [
        "//analysis",
        "//format",
        "//writer",
    ],
)

# Only scripts/fuzz runs these. They are built so that they keep compiling.
[cc_library(
    name = name,
    testonly = True,
    srcs = [name + ".c"],
    copts = TEST_COPTS,
    deps = [
        "//analysis",
        "//options",
    ],
) for name in [
    "parse_options",
    "parse_perf_map",
    "parse_suppressions",
]]

tenure_test(
    name = "corpus_test",
    data = ["corpus.tar.xz"],
    deps = [":read_everything"],
)
