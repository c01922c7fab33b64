"""Tests, and the programs that they record."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("//bazel:rules.bzl", "LANGUAGE", "LINKOPTS")

# Without frame pointers, as users' programs are, and with every allocation left in.
_COMMON = ["-fomit-frame-pointer", "-fno-builtin", "-Wno-unused-parameter"]

TEST_COPTS = LANGUAGE + _COMMON

# For a test's `data`. It names no more than it runs, so that an edit reruns few tests.
CLI = ["//cli:tenure"]  # $TENURE, for reading recordings
DIST = ["//:dist_tree"]  # also for `$TENURE run`, and $ROOT/dist
INSTALL = DIST + ["//:dist.tar"]  # also for install_in

def test_program(name, src, copts = [], linkopts = [], **kwargs):
    """A program, or a plug-in if the name ends in .so."""
    is_cxx = src.endswith(".cc")
    cc_binary(
        name = name,
        srcs = [src] + native.glob(["*.h"]),
        copts = (["-std=gnu++17", "-fsized-deallocation"] + _COMMON if is_cxx else TEST_COPTS) + copts,
        linkopts = LINKOPTS + linkopts,
        linkshared = name.endswith(".so"),
        testonly = True,
        **kwargs
    )

def tenure_test(name, deps = [], tags = [], linkopts = [], **kwargs):
    """The cmocka tests in NAME.c. docs/contributing.md explains the tags."""
    if "growth" in tags:
        kwargs["data"] = kwargs["data"] + ["//tests/support:driven_clock.so"]
    cc_test(
        name = name,
        srcs = [name + ".c"],
        copts = TEST_COPTS,
        linkopts = LINKOPTS + ["-lm"] + linkopts,
        linkstatic = True,
        # The sandbox's namespaces would hide the users and processes that the tests look at.
        tags = ["no-sandbox"] + tags,
        deps = ["//tests/support:harness"] + deps,
        **kwargs
    )
