load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "CLI", "TEST_COPTS", "test_program")

package(default_visibility = ["//tests:__subpackages__"])

[cc_library(
    name = name,
    testonly = True,
    srcs = [name + ".c"],
    hdrs = [name + ".h"],
    copts = TEST_COPTS,
    data = CLI if name == "recording" else [],
    linkstatic = True,
    deps = deps,
) for name, deps in {
    "harness": [
        "//base/offline",
        "@tenure_system//:cmocka",
        "@tenure_system//:jansson",
    ],
    "recording": [
        ":harness",
        "//runtime:runtime.checked",
    ],
    "simulated_run": ["//analysis"],
}.items()]

test_program(
    name = "driven_clock.so",
    src = "driven_clock.c",
)
