load("@rules_cc//cc:defs.bzl", "cc_library")

genrule(
    name = "generate",
    srcs = ["profile.proto"],
    outs = [
        "profile.pb-c.c",
        "profile.pb-c.h",
    ],
    cmd = "protoc-c --c_out=$(GENDIR) $<",
)

# Generated code is not held to tenure's warnings.
cc_library(
    name = "pprof",
    srcs = ["profile.pb-c.c"],
    hdrs = ["profile.pb-c.h"],
    linkstatic = True,
    visibility = ["//cli:__pkg__"],
    deps = ["@tenure_system//:libprotobuf-c"],
)
