load("//tests:rules.bzl", "DIST", "tenure_test")

tenure_test(
    name = "cli_test",
    data = DIST + [
        "//tests:recordings",
        "//tests/programs:own_malloc",
        "//tests/programs:scenarios",
    ],
    tags = ["unsanitized"],
)

tenure_test(
    name = "views_test",
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "gate_test",
    data = DIST + [
        "//tests/programs:containers",
        "//tests/programs:shapes",
        "//tests/programs:steady",
    ],
    tags = [
        "growth",
        "unsanitized",
    ],
)

tenure_test(
    name = "suppressions_test",
    data = DIST + ["//tests/programs:overloads.cc"],
    tags = ["unsanitized"],
)

tenure_test(
    name = "service_test",
    data = DIST + [
        "//tests/programs:import_contacts.so",
        "//tests/programs:render_preview.so",
        "//tests/programs:service",
    ],
    tags = [
        "growth",
        "unsanitized",
    ],
)
