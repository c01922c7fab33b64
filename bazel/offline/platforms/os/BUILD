package(default_visibility = ["//visibility:public"])

constraint_setting(name = "os")

[constraint_value(name = name, constraint_setting = ":os") for name in ["android", "ios", "linux", "macos", "tvos", "visionos", "watchos", "windows"]]
