load("//tests:rules.bzl", "DIST", "tenure_test")

tenure_test(
    name = "checkpoint_test",
    data = [
        "//tests/programs:call_first.so",
        "//tests/programs:call_other.so",
    ],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "residence_test",
    data = DIST + ["//tests/programs:footprints"],
    tags = [
        "growth",
        "unsanitized",
    ],
)
