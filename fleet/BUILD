exports_files(
    glob(["tenure*"]),
    visibility = ["//:__pkg__"],
)
