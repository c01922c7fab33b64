load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "CLI", "INSTALL", "TEST_COPTS", "tenure_test", "test_program")

cc_library(
    name = "manual",
    testonly = True,
    srcs = ["manual.c"],
    hdrs = ["manual.h"],
    copts = TEST_COPTS,
    data = ["//:manual"],
    linkstatic = True,
    deps = [
        "//base/offline",
        "//tests/support:harness",
    ],
)

test_program(
    name = "server",
    src = "server.c",
)

tenure_test(
    name = "references_test",
    data = CLI,
    tags = ["unsanitized"],
    deps = [":manual"],
)

# The tutorial judges a real program's growth over time, so no other test runs beside this.
tenure_test(
    name = "commands_test",
    data = INSTALL + [
        ":server",
        "//examples:sources",
    ],
    tags = [
        "exclusive",
        "extra",
        "unsanitized",
    ],
    deps = [":manual"],
)
