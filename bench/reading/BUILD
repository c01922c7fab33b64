load("//bazel:rules.bzl", "tenure_program")

tenure_program(
    name = "record",
    srcs = ["record.c"],
    linkopts = ["-lm"],
    deps = [
        "//:tenure",
        "//base",
    ],
)
