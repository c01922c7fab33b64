# Tags:
#   unsanitized  cannot run under a sanitizer, which replaces malloc and adds frames
#   threads      runs under ThreadSanitizer too
#   extra        needs a server, a JDK or another runtime, so only scripts/test --all runs it
load(":rules.bzl", "tenure_test")

RECORDINGS = glob(["recordings/*.jfr"])

exports_files(RECORDINGS)

tenure_test(
    name = "base_test",
    tags = ["threads"],
    deps = [
        "//platform",
        "//platform:lock.checked",
    ],
)

tenure_test(
    name = "settings_test",
    deps = ["//options"],
)

tenure_test(
    name = "unwinder_test",
    tags = ["unsanitized"],
    deps = ["//stacks"],
)

tenure_test(
    name = "sampling_test",
    deps = [
        "//analysis",
        "//sampler",
    ],
)

[tenure_test(
    name = name,
    deps = ["//tests/support:simulated_run"],
) for name in [
    "grouping_test",
    "verdict_test",
]]

[tenure_test(
    name = name,
    deps = ["//tests/support:recording"],
) for name in [
    "embedding_test",
    "invariants_test",
    "language_test",
    "retention_test",
    "runtime_hooks_test",
    "views_test",
]]

[tenure_test(
    name = name,
    tags = ["threads"],
    deps = ["//tests/support:recording"],
) for name in [
    "sweep_test",
    "threads_test",
    "usage_test",
    "waits_test",
]]

tenure_test(
    name = "limits_test",
    deps = [
        "//decoder",
        "//writer",
    ],
)

tenure_test(
    name = "stress_test",
    data = ["//tests/programs:call_first.so"],
    tags = ["threads"],
    deps = ["//tests/support:recording"],
)

[tenure_test(
    name = name,
    data = ["//tests/programs:call_first.so"],
    linkopts = ["-Wl,--wrap=arch_system_call"] if name == "faults_test" else [],
    tags = ["unsanitized"],
    deps = [
        "//decoder",
        "//tests/support:recording",
    ],
) for name in [
    "clock_test",
    "faults_test",
    "users_test",
]]

tenure_test(
    name = "locks_test",
    data = ["//tests/programs:footprints"],
    tags = ["unsanitized"],
)

tenure_test(
    name = "checkpoint_test",
    data = [
        "//tests/programs:call_first.so",
        "//tests/programs:call_other.so",
    ],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "reader_test",
    data = RECORDINGS,
    deps = [
        "//decoder",
        "//tests/support:recording",
    ],
)

tenure_test(
    name = "format_versions_test",
    data = RECORDINGS + ["//tests/programs:every_event.c"],
    tags = ["unsanitized"],
)

tenure_test(
    name = "jfr_test",
    data = [
        "//tests/programs:call_first.so",
        "//tests/programs:shapes",
    ],
    tags = [
        "extra",
        "unsanitized",
    ],
    deps = ["//tests/support:recording"],
)

tenure_test(
    name = "hosts_test",
    data = [
        "//runtime:checked/libtenure.so.0",
        "//tests/hosts",
    ],
    tags = ["unsanitized"],
)

tenure_test(
    name = "preload_test",
    data = ["//tests/programs:" + name for name in [
        "cxx_plugin.so",
        "early_library.so",
        "embedded_malloc",
        "layered_allocator.so",
        "operators",
        "own_malloc",
        "own_new",
        "scenarios",
    ]],
    tags = ["unsanitized"],
)

tenure_test(
    name = "symbols_test",
    data = ["//tests/programs:symbols.c"],
    tags = ["unsanitized"],
)

tenure_test(
    name = "cli_test",
    data = RECORDINGS + [
        "//tests/programs:own_malloc",
        "//tests/programs:scenarios",
    ],
    tags = ["unsanitized"],
)

tenure_test(
    name = "tracer_test",
    tags = ["unsanitized"],
    deps = ["//tests/support:recording"],
)

SHAPES = [
    "//tests/programs:containers",
    "//tests/programs:shapes",
]

tenure_test(
    name = "paths_test",
    data = SHAPES,
    tags = ["unsanitized"],
)

tenure_test(
    name = "gate_test",
    data = SHAPES,
    tags = ["unsanitized"],
)

tenure_test(
    name = "valgrind_test",
    data = SHAPES,
    tags = [
        "extra",
        "unsanitized",
    ],
)

# These judge a real program's growth over time, so no other test runs beside them.

tenure_test(
    name = "installation_test",
    data = RECORDINGS + [
        "//:docs/embedding.md",
        "//examples:sources",
        "//tests/programs:scenarios",
    ],
    tags = [
        "exclusive",
        "unsanitized",
    ],
)

tenure_test(
    name = "residence_test",
    data = ["//tests/programs:footprints"],
    tags = [
        "exclusive",
        "unsanitized",
    ],
)

tenure_test(
    name = "service_test",
    data = [
        "//tests/programs:import_contacts.so",
        "//tests/programs:render_preview.so",
        "//tests/programs:service",
    ],
    tags = [
        "exclusive",
        "unsanitized",
    ],
)

[tenure_test(
    name = name,
    data = [
        "//examples:sources",
        "//tests/programs:" + source,
        "//tests/programs:scenarios",
    ],
    tags = [
        "exclusive",
        "unsanitized",
    ],
) for name, source in {
    "boehm_test": "collected.c",
    "lua_test": "lua_host.c",
}.items()]

tenure_test(
    name = "boehm_hosts_test",
    tags = [
        "exclusive",
        "extra",
        "unsanitized",
    ],
)

tenure_test(
    name = "redis_test",
    tags = [
        "exclusive",
        "extra",
        "unsanitized",
    ],
)
