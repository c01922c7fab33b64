load("//bazel:rules.bzl", "tenure_program")

tenure_program(
    name = "tenure",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    visibility = ["//:__pkg__"],
    deps = [
        "//analysis",
        "//base",
        "//base/offline",
        "//cli/page",
        "//cli/pprof",
        "//decoder",
        "//format",
        "//include:tenure_reader",
        "//writer",
        "@tenure_system//:jansson",
        "@tenure_system//:libdw",
        "@tenure_system//:zlib",
    ],
)
