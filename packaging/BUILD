load(":rules.bzl", "from_template")

package(default_visibility = [
    "//:__pkg__",
    "//tests/package:__pkg__",
])

exports_files(["copyright"])

filegroup(
    name = "tarball_files",
    srcs = [
        "carried.txt",
        "lower_glibc.py",
        "tarball.sh",
        "//platform:glibc/tarball/stat_calls.c",
    ],
)

filegroup(
    name = "abi_files",
    srcs = glob(["abi/**"]),
)

filegroup(
    name = "deb_files",
    srcs = glob(["deb/*"]),
)

[from_template(name) for name in [
    "libtenure.3",
    "tenure.1",
    "tenure.bash",
    "tenure.zsh",
    "tenure-config.cmake",
    "tenure-config-version.cmake",
]]

[from_template(
    name = name + ".pc",
    DESCRIPTION = description,
    LIBRARIES = libraries,
    NAME = name,
    template = "library.pc",
) for name, libraries, description in [
    ("tenure", "-ltenure", "A sampling leak profiler to embed in an allocator or a language runtime"),
    ("tenure-boehm", "-ltenure_boehm -ltenure", "Records the Boehm collector with the tenure leak profiler"),
    ("tenure-lua", "-ltenure_lua -ltenure", "Records a Lua 5.4 state with the tenure leak profiler"),
    ("tenure-reader", "-ltenure_reader", "Reads the recordings of the tenure leak profiler"),
]]
