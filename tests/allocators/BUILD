load("//tests:rules.bzl", "DIST", "tenure_test")

tenure_test(
    name = "allocators_test",
    data = DIST + [
        "//tests/programs:broken_query.so",
        "//tests/programs:heaps",
        "//tests/programs:layered_allocator.so",
        "//tests/programs:scenarios",
    ],
    tags = ["unsanitized"],
)
