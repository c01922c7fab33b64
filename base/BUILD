load("//bazel:rules.bzl", "tenure_library")

package(default_visibility = ["//:__subpackages__"])

# Safe inside a host: nothing here calls malloc.
tenure_library(
    name = "base",
    srcs = [
        "arena.c",
        "chance.c",
        "code_object.c",
        "elf_file.c",
        "lock.c",
        "memory_limit.c",
        "os.c",
        "process.c",
        "settings.c",
        "side_stack.c",
        "sort.c",
        "text_file.c",
    ],
    hdrs = [
        "arena.h",
        "arena_hash.h",
        "chance.h",
        "code_object.h",
        "elf_file.h",
        "hash.h",
        "lock.h",
        "memory_limit.h",
        "os.h",
        "process.h",
        "rounding.h",
        "settings.h",
        "side_stack.h",
        "sort.h",
        "text_file.h",
    ],
    deps = ["//include:tenure"],
)
