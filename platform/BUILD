load("//bazel:rules.bzl", "tenure_library")

package(default_visibility = ["//:__subpackages__"])

# The part below base/, whose arena maps memory.
tenure_library(
    name = "os",
    srcs = ["os.c"],
    hdrs = ["os.h"],
)

tenure_library(
    name = "platform",
    srcs = glob(["*.c"], exclude = ["os.c"]),
    hdrs = glob(["*.h"]),
    deps = ["//base"],
)

tenure_library(
    name = "threads",
    srcs = ["glibc/threads.c"],
    hdrs = ["glibc/threads.h"],
    deps = [
        "//allocators/glibc:layout",
        "//holders/clone",
    ],
)
