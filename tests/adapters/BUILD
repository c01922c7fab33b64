load("//tests:rules.bzl", "DIST", "INSTALL", "tenure_test")

tenure_test(
    name = "preload_test",
    data = DIST + [
        "//tests/programs:cxx_plugin.so",
        "//tests/programs:early_library.so",
        "//tests/programs:embedded_malloc",
        "//tests/programs:layered_allocator.so",
        "//tests/programs:operators",
        "//tests/programs:own_malloc",
        "//tests/programs:own_new",
        "//tests/programs:scenarios",
    ],
    tags = ["unsanitized"],
)

# Boehm's collector sleeps while it waits for threads to stop, and aborts if that takes no time. So
# its tests need the real clock.
tenure_test(
    name = "boehm_test",
    data = INSTALL + [
        "//tests/programs:collected.c",
        "//tests/programs:scenarios",
    ],
    tags = [
        "exclusive",
        "unsanitized",
    ],
)

tenure_test(
    name = "lua_test",
    data = INSTALL + [
        "//examples:sources",
        "//tests/programs:lua_host.c",
    ],
    tags = [
        "growth",
        "unsanitized",
    ],
)

tenure_test(
    name = "boehm_hosts_test",
    data = DIST,
    tags = [
        "exclusive",
        "extra",
        "unsanitized",
    ],
)

tenure_test(
    name = "hook_table_test",
    data = DIST,
    tags = ["unsanitized"],
    deps = ["//adapters/malloc:hooks"],
)

tenure_test(
    name = "exec_test",
    data = DIST + [
        "//tests/programs:launcher",
        "//tests/programs:scenarios",
    ],
    tags = ["unsanitized"],
)

tenure_test(
    name = "side_doors_test",
    data = DIST + [
        "//tests/programs:side_doors",
        "//tests/programs:side_doors.c",
        "//tests/programs:sized_allocator.so",
    ],
    tags = [
        "growth",
        "unsanitized",
    ],
)
