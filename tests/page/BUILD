load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "DIST", "tenure_test", "test_program")

test_program(
    name = "many_stacks",
    src = "many_stacks.c",
)

test_program(
    name = "four_leaks",
    src = "four_leaks.c",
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
    data = DIST + [
        ":four_leaks",
        "//tests/support:driven_clock.so",
    ],
    tags = ["unsanitized"],
    deps = [":recordings"],
)

# Needs scripts/page-tools.
tenure_test(
    name = "browser_test",
    data = DIST + glob(["*.js"]) + [
        "sessions.py",
        ":four_leaks",
        "//tests/analysis:situations",
        "//tests/attach:targets",
        "//tests/programs:footprints",
        "//tests/programs:import_contacts.so",
        "//tests/programs:render_preview.so",
        "//tests/programs:service.c",
        "//tests/programs:workers",
    ],
    tags = [
        "extra",
        "growth",
        "unsanitized",
    ],
    deps = [
        ":recordings",
        "//tests/attach:driving",
    ],
)
