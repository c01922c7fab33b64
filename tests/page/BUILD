load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "DIST", "tenure_test", "test_program")

test_program(
    name = "many_stacks",
    src = "many_stacks.c",
)

cc_library(
    name = "recordings",
    testonly = True,
    hdrs = ["recordings.h"],
    data = [
        "odd_names.c",
        ":many_stacks",
    ],
)

tenure_test(
    name = "file_test",
    data = DIST,
    tags = ["unsanitized"],
    deps = [":recordings"],
)

# Needs scripts/page-tools.
tenure_test(
    name = "browser_test",
    data = DIST + glob(["*.js"]) + [
        "//tests/programs:footprints",
        "//tests/programs:import_contacts.so",
        "//tests/programs:render_preview.so",
        "//tests/programs:service",
    ],
    tags = [
        "extra",
        "growth",
        "unsanitized",
    ],
    deps = [":recordings"],
)
