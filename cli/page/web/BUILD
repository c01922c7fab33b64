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
    "address.js",
    "clipboard.js",
    "theme.js",
    "phrases.js",
    "chart.js",
    "stack.js",
    "labels.js",
    "site_charts.js",
    "sites.js",
    "cards.js",
    "locks.js",
    "verdicts.js",
    "workers.js",
    "layers.js",
    "timeline.js",
    "wrappers.js",
    "flame.js",
    "functions.js",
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
