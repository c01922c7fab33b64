RECORDINGS = glob(["recordings/*.jfr"])

exports_files(RECORDINGS)

filegroup(
    name = "recordings",
    srcs = RECORDINGS,
    visibility = ["//tests:__subpackages__"],
)
