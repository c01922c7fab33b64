load("//tests:rules.bzl", "tenure_test")

tenure_test(name = "base_test")
