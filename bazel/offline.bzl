"""Local stand-ins for the rule sets that Bazel 4 would download."""

def _forwarding_repository_impl(ctx):
    ctx.file("WORKSPACE", "")
    for path, text in ctx.attr.files.items():
        ctx.file(path, text)

_repository = repository_rule(
    implementation = _forwarding_repository_impl,
    attrs = {"files": attr.string_dict()},
)

def _forward_to_native(rules):
    return "".join(["def %s(**kwargs):\n    native.%s(**kwargs)\n" % (r, r) for r in rules])

def offline_rule_sets():
    """Declares the stand-ins. Call it from the top-level WORKSPACE only."""
    _repository(name = "rules_cc", files = {
        "cc/BUILD": "",
        "cc/defs.bzl": _forward_to_native([
            "cc_binary",
            "cc_import",
            "cc_library",
            "cc_proto_library",
            "cc_test",
            "cc_toolchain",
            "cc_toolchain_suite",
        ]),
    })
    _repository(name = "rules_java", files = {
        "java/BUILD": "",
        "java/defs.bzl": _forward_to_native([
            "java_binary",
            "java_import",
            "java_runtime",
            "java_toolchain",
        ]),
    })
    _repository(name = "remote_coverage_tools", files = {
        "BUILD": "".join([
            'sh_binary(name = "%s", srcs = ["true.sh"], visibility = ["//visibility:public"])\n' % n
            for n in ["coverage_report_generator", "lcov_merger"]
        ]),
        "true.sh": "#!/bin/sh\n",
    })
