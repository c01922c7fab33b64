load("//bazel:rules.bzl", "static_library", "tenure_library", "tenure_shared_library")

package(default_visibility = ["//:__subpackages__"])

tenure_library(
    name = "runtime",
    visibility = [
        "//:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = ["//checkpoint"],
    alwayslink = True,
)

tenure_shared_library(
    name = "libtenure.so.0",
    exports = "//bazel:exports.map",
    linkopts = ["-Wl,-Bsymbolic-functions"],
    deps = [":runtime"],
)

static_library(
    name = "static",
    out = "libtenure.a",
    library = ":runtime",
)
