# They run on Debian's Python, or on the one that $PYTHON names.
load("//tests:rules.bzl", "DIST", "tenure_test")

tenure_test(
    name = "python_test",
    data = DIST + glob(["programs/*"]) + [
        "check_layout.c",
        "//adapters/python:layouts.c",
        "//adapters/python:layouts.h",
    ],
    tags = [
        "growth",
        "unsanitized",
    ],
)
