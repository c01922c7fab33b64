load("//bazel:rules.bzl", "checked_library", "tenure_library")

package(default_visibility = ["//:__subpackages__"])

exports_files(["glibc/tarball/stat_calls.c"])

OS = ["os.c"] + glob(["aarch64/*.c", "x86_64/*.c"])

# The part below base/, whose arena maps memory.
tenure_library(
    name = "os",
    srcs = OS,
    hdrs = [
        "aarch64/arch.h",
        "arch.h",
        "glibc/newer.h",
        "newer_linux.h",
        "os.h",
        "preloading.h",
        "system_calls.h",
        "x86_64/arch.h",
    ],
)

tenure_library(
    name = "platform",
    srcs = glob(["**/*.c"], exclude = OS + ["lock.c", "glibc/tarball/*"]),
    hdrs = glob(["**/*.h"], exclude = ["lock.h"]),
    deps = ["//base"],
)

checked_library(
    name = "lock",
    srcs = ["lock.c"],
    hdrs = ["lock.h"],
    deps = [":os"],
)
