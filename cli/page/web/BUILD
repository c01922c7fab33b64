load("//bazel:rules.bzl", "tenure_library")

# The order matters: a style overrides those before it, and a script comes after its imports.
FILES = [
    "page.html",
    "colours.css",
    "page.css",
    "charts.css",
    "rows.css",
    "profile.css",
    "narrow.css",
    "dom.js",
    "phrases.js",
    "chart.js",
    "stack.js",
    "site_charts.js",
    "sites.js",
    "verdicts.js",
    "layers.js",
    "timeline.js",
    "flame.js",
    "functions.js",
    "locks.js",
    "usage.js",
    "main.js",
]

genrule(
    name = "template",
    srcs = FILES,
    outs = ["template.c"],
    cmd = "LC_ALL=C $(location embed.sh) $(SRCS) >$@",
    tools = ["embed.sh"],
)

tenure_library(
    name = "web",
    srcs = ["template.c"],
    hdrs = ["template.h"],
    visibility = ["//cli/page:__pkg__"],
)
