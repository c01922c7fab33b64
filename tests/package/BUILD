load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "CLI", "INSTALL", "TEST_COPTS", "tenure_test")

cc_library(
    name = "user",
    testonly = True,
    srcs = ["user.c"],
    hdrs = ["user.h"],
    copts = TEST_COPTS,
    data = [
        "//:docs/install.md",
        "//examples:sources",
        "//tests/programs:scenarios",
    ],
    linkstatic = True,
    deps = ["//tests/support:harness"],
)

TAGS = [
    "extra",
    "unsanitized",
]

tenure_test(
    name = "abi_test",
    data = INSTALL + ["//packaging:abi_files"],
    tags = TAGS,
)

tenure_test(
    name = "help_test",
    data = INSTALL + [
        "complete.bash",
        "complete.zsh",
    ],
    tags = TAGS,
)

tenure_test(
    name = "packages_test",
    data = INSTALL + [
        "//packaging:deb_files",
        "//packaging:tarball_files",
        "//tests:recordings/format-1.jfr",
        "//tests/programs:collected.c",
        "//tests/programs:lua_host.c",
    ],
    tags = TAGS + ["release"],
    deps = [":user"],
)

# These read the whole source, which Bazel does not know of, so they are never cached.
[tenure_test(
    name = name,
    data = CLI + ["//:WORKSPACE"],
    tags = TAGS + [
        "external",
        "release",
    ],
    deps = [":user"],
) for name in [
    "from_git_test",
    "refusals_test",
]]
