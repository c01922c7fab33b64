load("//tests:rules.bzl", "tenure_test")

tenure_test(
    name = "sampling_test",
    tags = ["sanitized-for-release"],
    deps = [
        "//analysis",
        "//sampler",
    ],
)

tenure_test(
    name = "sweep_test",
    tags = ["threads"],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "invariants_test",
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "focus_test",
    linkopts = ["-Wl,--wrap=process_own_run_delay_ns"],
    tags = ["sanitized-for-release"],
    deps = ["//tests/support:recording"],
)
