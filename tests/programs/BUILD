load("//tests:rules.bzl", "test_program")

package(default_visibility = ["//tests:__subpackages__"])

exports_files(glob(["*.c", "*.cc"]))

[test_program(
    name = name,
    src = name + ".c",
) for name in [
    "comings",
    "footprints",
    "heaps",
    "interpreter",
    "launcher",
    "loading",
    "own_malloc",
    "reused",
    "scenarios",
    "service",
    "shapes",
    "shared_helper",
    "side_doors",
    "steady",
    "unprivileged",
    "workers",
]]

test_program(
    name = "cramped",
    src = "cramped.c",
    deps = ["//:tenure"],
)

test_program(
    name = "containers",
    src = "containers.cc",
)

test_program(
    name = "growing",
    src = "growing.cc",
)

test_program(
    name = "embedded_malloc",
    src = "embedded_malloc.c",
    deps = ["//:tenure"],
)

test_program(
    name = "own_new",
    src = "own_new.cc",
    copts = [
        "-fno-exceptions",
        "-w",
    ],
    linkopts = ["-rdynamic"],
)

[test_program(
    name = name + ".so",
    src = name + ".c",
) for name in [
    "broken_query",
    "early_library",
    "layered_allocator",
    "sized_allocator",
]]

[test_program(
    name = name,
    src = "operators.cc",
) for name in [
    "operators",
    "cxx_plugin.so",
]]

[test_program(
    name = entry + ".so",
    src = src,
    copts = ["-DENTRY=" + entry],
) for entry, src in {
    "call_first": "calling_plugin.c",
    "call_other": "calling_plugin.c",
    "import_contacts": "plugin.c",
    "render_preview": "plugin.c",
}.items()]

test_program(
    name = "hardened",
    src = "hardened.c",
    deps = ["//tests/hosts:headers"],
)
