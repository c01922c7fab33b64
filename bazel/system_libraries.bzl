"""The system's libraries, found through pkg-config, as @tenure_system//:NAME."""

_LIBRARIES = ["cmocka", "jansson", "libdw", "liblzma", "libprotobuf-c", "libzstd", "zlib"]

_FOUND = """cc_library(name = "{name}", linkopts = {linkopts})"""

# A missing library fails only the targets that use it.
_MISSING = """
genrule(name = "{name}_missing", outs = ["{name}_missing.h"],
        cmd = "echo 'pkg-config cannot find {name}' >&2; exit 1")
cc_library(name = "{name}", hdrs = ["{name}_missing.h"])
"""

def _include_folder(ctx, name):
    flags = ctx.execute(["pkg-config", "--cflags-only-I", name]).stdout.strip()
    return flags.split(" ")[0][len("-I"):] or "missing"

def _system_libraries_impl(ctx):
    platform = ctx.execute([ctx.path(Label("//bazel:check_platform.sh"))])
    if platform.return_code:
        fail(platform.stderr.strip())
    lines = [
        'load("@rules_cc//cc:defs.bzl", "cc_library")',
        'package(default_visibility = ["//visibility:public"])',

        # libiberty has no pkg-config file.
        _FOUND.format(name = "libiberty", linkopts = ["-liberty"]),
    ]
    for name in _LIBRARIES:
        result = ctx.execute(["pkg-config", "--libs", name])
        flags = [flag for flag in result.stdout.strip().split(" ") if flag]
        lines.append((_MISSING if result.return_code else _FOUND).format(name = name, linkopts = flags))
    ctx.symlink(_include_folder(ctx, "lua5.4"), "lua")
    lines.append('cc_library(name = "lua_headers", hdrs = glob(["lua/*.h"]), includes = ["lua"])')
    ctx.file("BUILD", "\n".join(lines) + "\n")

system_libraries = repository_rule(
    implementation = _system_libraries_impl,
    environ = ["PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"],
    local = True,
    configure = True,
)

def tenure_dependencies():
    system_libraries(name = "tenure_system")
