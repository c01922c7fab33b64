workspace(name = "tenure")

load("//bazel:offline.bzl", "offline_rule_sets")
load("//bazel:system_libraries.bzl", "tenure_dependencies")

offline_rule_sets()

tenure_dependencies()
