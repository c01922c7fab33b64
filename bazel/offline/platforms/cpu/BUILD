package(default_visibility = ["//visibility:public"])

constraint_setting(name = "cpu")

[constraint_value(name = name, constraint_setting = ":cpu") for name in ["aarch64", "armv7", "x86_64"]]
