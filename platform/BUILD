load("//bazel:rules.bzl", "tenure_library")

package(default_visibility = ["//:__subpackages__"])

OS = ["os.c"] + glob(["x86_64/*.c"])

# The part below base/, whose arena maps memory.
tenure_library(
    name = "os",
    srcs = OS,
    hdrs = [
        "arch.h",
        "os.h",
        "system_calls.h",
        "x86_64/arch.h",
    ],
)

tenure_library(
    name = "platform",
    srcs = glob(["**/*.c"], exclude = OS),
    hdrs = glob(["**/*.h"]),
    deps = ["//base"],
)
