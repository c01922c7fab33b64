load("//bazel:rules.bzl", "adapter_library")

# Lua's own functions come from the host. It is installed twice: as a library, and as a module.
adapter_library(
    name = "libtenure_lua.so.0",
    linkopts = ["-Wl,-rpath,$$ORIGIN/../.."],
    deps = [
        "//adapters:uncounted",
        "//holders/clone",
        "//include:tenure_lua",
        "//platform",
        "@tenure_system//:lua_headers",
    ],
)
