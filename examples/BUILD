load("//bazel:rules.bzl", "tenure_program")

package(default_visibility = ["//tests:__subpackages__"])

exports_files(glob(["*.c"]))

tenure_program(
    name = "leaky_server",
    srcs = ["leaky_server.c"],
)

tenure_program(
    name = "pool",
    srcs = ["pool.c"],
    deps = ["//:tenure"],
)

tenure_program(
    name = "list_samples",
    srcs = ["list_samples.c"],
    deps = ["//:tenure_reader"],
)
