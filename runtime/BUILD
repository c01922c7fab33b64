load("//bazel:rules.bzl", "checked_library", "static_library", "tenure_shared_library")

package(default_visibility = ["//:__subpackages__"])

checked_library(
    name = "runtime",
    visibility = [
        "//:__pkg__",
        "//tests:__subpackages__",
    ],
    checked_deps = ["//checkpoint"],
    alwayslink = True,
)

[tenure_shared_library(
    name = name,
    testonly = library != ":runtime",
    exports = "exports.map",
    linkopts = ["-Wl,-Bsymbolic-functions"],
    deps = [library],
) for name, library in [("libtenure.so.0", ":runtime"), ("checked/libtenure.so.0", ":runtime.checked")]]

static_library(
    name = "static",
    out = "libtenure.a",
    library = ":runtime",
)
