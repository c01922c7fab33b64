load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "LANGUAGE", "LINKOPTS", "tenure_program")

tenure_program(
    name = "compare",
    srcs = ["compare.c"],
    deps = ["//base/offline"],
)

tenure_program(
    name = "sweep",
    srcs = ["sweep.c"],
    deps = [
        "//base",
        "//sampler",
    ],
)

# It must share the preloaded library's recording.
tenure_program(
    name = "search",
    srcs = [
        "search.c",
        "//runtime:libtenure.so.0",
    ],
    linkopts = ["-lgc"],
    deps = [
        "//base",
        "//include:tenure",
    ],
)

cc_binary(
    name = "churn",
    srcs = ["workloads/churn.c"],
    copts = LANGUAGE + ["-fomit-frame-pointer"],
    linkopts = LINKOPTS,
)

cc_binary(
    name = "floor.so",
    srcs = ["workloads/floor.c"],
    copts = LANGUAGE + [
        "-fomit-frame-pointer",
        "-fno-plt",
    ],
    linkopts = LINKOPTS,
    linkshared = True,
)

tenure_program(
    name = "locking",
    srcs = ["workloads/locking.c"],
)
