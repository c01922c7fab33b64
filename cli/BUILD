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
        "//decoder",
        "//format",
        "//include:tenure_reader",
        "@tenure_system//:jansson",
    ],
)
