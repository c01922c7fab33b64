# `tenure attach` and `tenure detach`, on processes that the tests start.
load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:rules.bzl", "INSTALL", "tenure_test", "test_program")

_PROGRAMS = {
    "dying_tracer.so": ("dying_tracer.c", [], []),
    "patient": ("patient.c", [], []),
    "plugin.so": ("plugin.c", [], ["-Wl,-z,lazy"]),
    "service": ("service.c", ["-g"], ["-Wl,-z,lazy"]),
    "service_hardened": ("service.c", ["-fno-plt"], ["-Wl,-z,relro,-z,now"]),
    "service_without_pie": ("service.c", ["-fno-pic"], ["-no-pie"]),
}

[test_program(
    name = name,
    src = src,
    copts = copts,
    linkopts = linkopts,
    deps = ["//tests/hosts:headers"],
) for name, (src, copts, linkopts) in _PROGRAMS.items()]

filegroup(
    name = "targets",
    testonly = True,
    srcs = _PROGRAMS.keys() + glob([
        "*.py",
        "*.sh",
    ]),
    visibility = ["//tests/page:__pkg__"],
)

cc_library(
    name = "driving",
    testonly = True,
    hdrs = ["driving.h"],
    visibility = ["//tests/page:__pkg__"],
)

[tenure_test(
    name = name,
    data = INSTALL + [":targets"] + data,
    tags = ["unsanitized"] + tags,
    deps = [":driving"],
) for name, data, tags in [
    ("attach_test", [], []),
    ("harm_test", ["//tests/hosts", "//tests/support:driven_clock.so"], ["extra"]),
    ("older_memory_test", [], ["growth"]),
    ("refusals_test", ["//tests/programs:hardened"], ["extra"]),
]]
