load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "LANGUAGE", "LINKOPTS", "tenure_program")

WORKLOAD_COPTS = LANGUAGE + [
    "-fomit-frame-pointer",
    "-fno-plt",
]

tenure_program(
    name = "compare",
    srcs = [
        "compare.c",
        "median.h",
    ],
    deps = ["//base/offline"],
)

tenure_program(
    name = "operations",
    srcs = [
        "median.h",
        "operations.c",
    ],
    deps = [
        "//:tenure",
        "//base",
        "//base/offline",
    ],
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

[cc_binary(
    name = name,
    srcs = ["workloads/%s.c" % name.split(".")[0]],
    copts = WORKLOAD_COPTS,
    linkopts = LINKOPTS,
    linkshared = name.endswith(".so"),
) for name in [
    "churn",
    "floor.so",
    "hoard",
    "leaks.so",
    "pauses",
    "rare_leak",
    "relay.so",
]]

[cc_binary(
    name = name,
    srcs = ["workloads/arena.c"],
    copts = WORKLOAD_COPTS,
    linkopts = LINKOPTS,
    local_defines = defines,
    deps = ["//:tenure" if defines else "//include:tenure"],
) for name, defines in [
    ("arena", []),
    ("recorded_arena", ["RECORDED"]),
]]

tenure_program(
    name = "locking",
    srcs = ["workloads/locking.c"],
)
