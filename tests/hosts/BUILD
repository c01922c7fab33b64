# Small, ordinary programs that a preloaded profiler must leave unharmed, one situation each.
load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "DIST", "tenure_test", "test_program")

package(default_visibility = ["//tests:__subpackages__"])

cc_library(
    name = "headers",
    testonly = True,
    hdrs = glob(["*.h"]),
)

_PLUGINS = {
    "libstages.so": ("stages.c", [], ["-Wl,-soname,libstages.so"]),
    "outer.so": ("outer.c", [], ["-Wl,--enable-new-dtags,-rpath,$$ORIGIN/private"]),
    "private/inner.so": ("worker.c", ["-DFRAME_BYTES=256"], []),
    "thrower.so": ("thrower.cc", [], []),
    "worker_256.so": ("worker.c", ["-DFRAME_BYTES=256"], []),
    "worker_4000.so": ("worker.c", ["-DFRAME_BYTES=4000"], []),
}

[test_program(
    name = "plugins/" + name,
    src = "plugins/" + src,
    copts = copts,
    linkopts = linkopts,
) for name, (src, copts, linkopts) in _PLUGINS.items()]

_FINDS_PLUGINS = "-Wl,--enable-new-dtags,-rpath,$$ORIGIN/plugins"

_LINKOPTS = {
    "dlopen_runpath": [_FINDS_PLUGINS],
    "jemalloc_linked": ["-ljemalloc"],
    "outside_main": [
        "$(location plugins/libstages.so)",
        _FINDS_PLUGINS,
    ],
    "register_frame": ["-lgcc_s"],
}

_HOSTS = {src.split(".")[0]: src for src in glob(
    [
        "*.c",
        "*.cc",
    ],
    exclude = ["hosts_test.c"],
)}

[test_program(
    name = name,
    src = src,
    additional_linker_inputs = ["plugins/libstages.so"],
    # Binding a symbol lazily takes kilobytes of stack, which not every program has to spare.
    linkopts = ["-Wl,-z,now"] + _LINKOPTS.get(name, []),
) for name, src in _HOSTS.items()]

filegroup(
    name = "hosts",
    testonly = True,
    srcs = _HOSTS.keys() + ["plugins/" + name for name in _PLUGINS],
)

tenure_test(
    name = "hosts_test",
    args = _HOSTS.keys(),
    data = DIST + [
        ":hosts",
        "//runtime:checked/libtenure.so.0",
    ],
    shard_count = 4,
    tags = ["unsanitized"],
)
