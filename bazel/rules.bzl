"""How tenure's libraries and programs are compiled and linked."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

LANGUAGE = ["-std=gnu11", "-D_GNU_SOURCE"]

# .bazelrc makes these errors in a run of the tests. A user's newer compiler must not stop a build.
_STRICT = [
    "-Wall",
    "-Wextra",
    "-Wconversion",
    "-Wformat=2",
    "-Wmissing-prototypes",
    "-Wshadow",
    "-Wstrict-prototypes",
    "-Wvla",
]

# Optimized and without assertions also in a workspace that depends on tenure, where Bazel's default is not to.
SOURCE_COPTS = LANGUAGE + _STRICT + ["-O2", "-DNDEBUG", "-fvisibility=hidden", "-fomit-frame-pointer", "-fno-plt"]

# Bazel's toolchain adds libstdc++ and libm to every link. The last two are part of libc since glibc 2.34.
LINKOPTS = ["-Wl,--as-needed", "-Wl,--build-id", "-ldl", "-lpthread"]

def tenure_library(name, copts = [], **kwargs):
    """A static library: of its package's C files, unless it names its `hdrs`."""
    if "hdrs" not in kwargs:
        kwargs.update(srcs = native.glob(["*.c"]), hdrs = native.glob(["*.h"]))
    cc_library(name = name, copts = SOURCE_COPTS + copts, linkstatic = True, **kwargs)

def checked_library(name, deps = [], checked_deps = [], **kwargs):
    """A library, and NAME.checked with its assertions on, for tests. `checked_deps` are such pairs."""
    tenure_library(name, deps = deps + checked_deps, **kwargs)
    twins = [dep + ("" if ":" in dep else ":" + dep.split("/")[-1]) + ".checked" for dep in checked_deps]
    tenure_library(name + ".checked", ["-UNDEBUG"], deps = deps + twins, testonly = True, **kwargs)

def tenure_program(name, linkopts = [], **kwargs):
    cc_binary(name = name, copts = SOURCE_COPTS, linkopts = LINKOPTS + linkopts, **kwargs)

def tenure_shared_library(name, exports, linkopts = [], additional_linker_inputs = [], **kwargs):
    """A shared library that exports only what the version script `exports` names."""
    cc_binary(
        name = name,
        linkshared = True,
        additional_linker_inputs = [exports] + additional_linker_inputs,
        linkopts = LINKOPTS + [
            "-Wl,-soname," + name.split("/")[-1],
            "-Wl,--version-script=$(location %s)" % exports,
            "-Wl,-z,now",
            "-Wl,-z,nodelete",
        ] + linkopts,
        **kwargs
    )

def adapter_library(name, linkopts = [], **kwargs):
    """A shared library of its package's sources, which finds libtenure.so.0 beside itself."""
    tenure_shared_library(
        name = name,
        srcs = native.glob(["*.c", "*.h"]),
        exports = "exports.map",
        additional_linker_inputs = ["//runtime:libtenure.so.0"],
        # An allocator's exceptions pass through, and the compiler must not reason about malloc.
        copts = SOURCE_COPTS + ["-fexceptions", "-fno-builtin"],
        linkopts = ["$(location //runtime:libtenure.so.0)", "-Wl,-rpath,$$ORIGIN"] + linkopts,
        visibility = ["//:__pkg__"],
        **kwargs
    )

def _static_library_impl(ctx):
    objects = [
        object
        for linker_input in ctx.attr.library[CcInfo].linking_context.linker_inputs.to_list()
        for library in linker_input.libraries
        for object in library.pic_objects or library.objects
    ]
    compiler = ctx.attr._toolchain[cc_common.CcToolchainInfo].compiler_executable
    ctx.actions.run_shell(
        inputs = objects,
        outputs = [ctx.outputs.out],
        command = """
            cc=$1 && archive=$2 && shift 2 && merged=${archive%.a}.o &&
            "$("$cc" -print-prog-name=ld)" -r -o "$merged" "$@" &&
            "$("$cc" -print-prog-name=objcopy)" --localize-hidden "$merged" &&
            ar qcsD "$archive" "$merged" && rm "$merged"
        """,
        arguments = [compiler, ctx.outputs.out.path] + [object.path for object in objects],
        use_default_shell_env = True,
    )

static_library = rule(
    doc = "An archive of one object whose internal names cannot clash with the program's.",
    implementation = _static_library_impl,
    attrs = {
        "library": attr.label(providers = [CcInfo]),
        "out": attr.output(),
        "_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
)
