# Debian's own programs under `tenure run`.
load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "DIST", "INSTALL", "TEST_COPTS", "tenure_test")

cc_library(
    name = "both_forms",
    testonly = True,
    srcs = ["both_forms.c"],
    hdrs = ["both_forms.h"],
    copts = TEST_COPTS,
    linkstatic = True,
    deps = ["//tests/support:harness"],
)

[tenure_test(
    name = name,
    data = INSTALL + glob(["programs/*"]),
    tags = [
        "extra",
        "unsanitized",
    ],
    deps = [":both_forms"],
) for name in [
    "generated_code_test",
    "many_processes_test",
    "programs_test",
    "servers_test",
    "unrecordable_test",
]]

tenure_test(
    name = "redis_test",
    data = DIST,
    tags = [
        "extra",
        "growth",
        "unsanitized",
    ],
)

tenure_test(
    name = "systemd_test",
    data = INSTALL + [
        "programs/systemd.sh",
        "//:manual",
    ],
    tags = [
        "release",
        "unsanitized",
    ],
)
