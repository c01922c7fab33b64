load("//tests:rules.bzl", "DIST", "INSTALL", "tenure_test")

tenure_test(
    name = "embedding_test",
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "runtime_hooks_test",
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "threads_test",
    tags = ["threads"],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "stress_test",
    data = ["//tests/programs:call_first.so"],
    tags = ["threads"],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "clock_test",
    data = ["//tests/programs:call_first.so"],
    tags = ["unsanitized"],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "faults_test",
    data = DIST,
    linkopts = ["-Wl,--wrap=arch_system_call"],
    tags = ["unsanitized"],
    deps = [
        "//decoder",
        "//format",
        "//tests/support:recording",
    ],
)

tenure_test(
    name = "users_test",
    data = INSTALL + [
        "//tests/programs:call_first.so",
        "//tests/programs:unprivileged",
    ],
    tags = ["unsanitized"],
    deps = [
        "//decoder",
        "//tests/support:recording",
    ],
)

tenure_test(
    name = "sandbox_test",
    data = DIST + [
        "//tests/hosts:lowest_fd",
        "//tests/programs:footprints",
        "//tests/programs:hardened",
    ],
    tags = [
        "growth",
        "unsanitized",
    ],
)
