load("//packaging:rules.bzl", "installed_files")

package(default_visibility = ["//visibility:public"])

exports_files([
    "WORKSPACE",
    "docs/embedding.md",
    "docs/install.md",
    "scripts/check-layers",
])

filegroup(
    name = "manual",
    srcs = ["README.md"] + glob(["docs/*"]),
)

alias(
    name = "tenure",
    actual = "//runtime",
)

alias(
    name = "tenure_reader",
    actual = "//decoder",
)

# All that is installed, by scripts/install and by both packages.
installed_files(
    name = "dist",
    files = {
        "bin/tenure": "//cli:tenure",
        "include/tenure.h": "//include:tenure.h",
        "include/tenure_boehm.h": "//include:tenure_boehm.h",
        "include/tenure_host.h": "//include:tenure_host.h",
        "include/tenure_lua.h": "//include:tenure_lua.h",
        "include/tenure_paths.h": "//include:tenure_paths.h",
        "include/tenure_probes.h": "//include:tenure_probes.h",
        "include/tenure_reader.h": "//include:tenure_reader.h",
        "lib/cmake/tenure/tenure-config.cmake": "//packaging:tenure-config.cmake",
        "lib/cmake/tenure/tenure-config-version.cmake": "//packaging:tenure-config-version.cmake",
        "lib/libtenure.a": "//runtime:libtenure.a",
        "lib/libtenure.so.0": "//runtime:libtenure.so.0",
        "lib/libtenure_boehm.so.0": "//adapters/boehm:libtenure_boehm.so.0",
        "lib/libtenure_lua.so.0": "//adapters/lua:libtenure_lua.so.0",
        "lib/libtenure_preload.so": "//adapters/malloc:libtenure_preload.so",
        "lib/libtenure_reader.so.0": "//decoder:libtenure_reader.so.0",
        "lib/lua/5.4/tenure.so": "//adapters/lua:libtenure_lua.so.0",
        "lib/pkgconfig/tenure-boehm.pc": "//packaging:tenure-boehm.pc",
        "lib/pkgconfig/tenure-lua.pc": "//packaging:tenure-lua.pc",
        "lib/pkgconfig/tenure.pc": "//packaging:tenure.pc",
        "lib/pkgconfig/tenure-reader.pc": "//packaging:tenure-reader.pc",
        "share/bash-completion/completions/tenure": "//packaging:tenure.bash",
        "share/doc/tenure/LICENSE": "LICENSE",
        "share/doc/tenure/copyright": "//packaging:copyright",
        "share/man/man1/tenure.1": "//packaging:tenure.1",
        "share/man/man3/libtenure.3": "//packaging:libtenure.3",
        "share/tenure/tenure-alerts.yml": "//fleet:tenure-alerts.yml",
        "share/tenure/tenure-export@.service": "//fleet:tenure-export@.service",
        "share/tenure/tenure-export@.timer": "//fleet:tenure-export@.timer",
        "share/zsh/site-functions/_tenure": "//packaging:tenure.zsh",
    },
)
