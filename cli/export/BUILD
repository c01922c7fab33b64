load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:rules.bzl", "tenure_library")

genrule(
    name = "generate_profile",
    srcs = ["profile.proto"],
    outs = [
        "profile.pb-c.c",
        "profile.pb-c.h",
    ],
    cmd = "protoc-c --c_out=$(GENDIR) $<",
)

# Generated code is not held to tenure's warnings.
cc_library(
    name = "profile",
    srcs = ["profile.pb-c.c"],
    hdrs = ["profile.pb-c.h"],
    linkstatic = True,
    deps = ["@tenure_system//:libprotobuf-c"],
)

tenure_library(
    name = "export",
    visibility = ["//cli:__pkg__"],
    deps = [
        ":profile",
        "//cli/locks",
        "//cli/report",
        "//decoder",
        "//format",
        "//writer",
        "@tenure_system//:zlib",
    ],
)
