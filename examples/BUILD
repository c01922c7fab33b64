load("//bazel:rules.bzl", "tenure_program")

package(default_visibility = ["//tests:__subpackages__"])

filegroup(
    name = "sources",
    srcs = glob([
        "*.c",
        "*.lua",
    ]),
)

tenure_program(
    name = "leaky_server",
    srcs = ["leaky_server.c"],
)

[tenure_program(
    name = name,
    srcs = [name + ".c"],
    deps = ["//:tenure"],
) for name in [
    "arena",
    "copying_collector",
    "pool",
    "probes",
]]

tenure_program(
    name = "list_samples",
    srcs = ["list_samples.c"],
    deps = ["//:tenure_reader"],
)
