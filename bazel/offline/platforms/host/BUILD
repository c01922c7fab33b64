load(":constraints.bzl", "HOST_CONSTRAINTS")

platform(name = "host", constraint_values = HOST_CONSTRAINTS, visibility = ["//visibility:public"])
