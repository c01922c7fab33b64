load("//bazel:rules.bzl", "tenure_library")

package(default_visibility = ["//:__subpackages__"])

# Safe inside a host: nothing here calls malloc.
tenure_library(
    name = "base",
    srcs = [
        "arena.c",
        "chance.c",
        "elf_file.c",
        "lock.c",
        "os.c",
        "process.c",
        "settings.c",
        "side_stack.c",
    ],
    hdrs = [
        "arena.h",
        "arena_hash.h",
        "chance.h",
        "elf_file.h",
        "hash.h",
        "lock.h",
        "os.h",
        "process.h",
        "rounding.h",
        "settings.h",
        "side_stack.h",
    ],
    deps = ["//include:tenure"],
)
