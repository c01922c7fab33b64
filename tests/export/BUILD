load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "DIST", "TEST_COPTS", "tenure_test", "test_program")

cc_library(
    name = "samples",
    testonly = True,
    srcs = ["samples.c"],
    hdrs = ["samples.h"],
    copts = TEST_COPTS,
    linkstatic = True,
    deps = ["//tests/support:recording"],
)

test_program(
    name = "server",
    src = "server.c",
)

tenure_test(
    name = "export_test",
    deps = [":samples"],
)

tenure_test(
    name = "viewers_test",
    tags = [
        "extra",
        "sanitized-for-release",
    ],
    deps = [":samples"],
)

tenure_test(
    name = "fleet_test",
    data = DIST + [
        "alerts_test.yml",
        "watch_fleet.sh",
        ":server",
    ],
    tags = [
        "exclusive",
        "extra",
        "unsanitized",
    ],
    deps = [":samples"],
)
