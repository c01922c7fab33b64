load("//bazel:rules.bzl", "tenure_library")

package(default_visibility = ["//:__subpackages__"])

# Safe inside a host: nothing here calls malloc.
tenure_library(
    name = "base",
    srcs = [
        "arena.c",
        "bars.c",
        "chance.c",
        "code_object.c",
        "elf_file.c",
        "lock.c",
        "memory_limit.c",
        "os.c",
        "phrases.c",
        "process.c",
        "settings.c",
        "side_stack.c",
        "sort.c",
        "text_file.c",
        "usage_chart.c",
    ],
    hdrs = [
        "address_range.h",
        "arena.h",
        "arena_hash.h",
        "bars.h",
        "chance.h",
        "code_object.h",
        "elf_file.h",
        "hash.h",
        "lock.h",
        "memory_limit.h",
        "os.h",
        "phrases.h",
        "process.h",
        "rounding.h",
        "settings.h",
        "side_stack.h",
        "sort.h",
        "text_file.h",
        "usage_chart.h",
    ],
    deps = ["//include:tenure"],
)
