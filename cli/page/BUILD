load("//bazel:rules.bzl", "tenure_library")

# In the order that embed.sh takes them. A script comes after those that it imports.
FILES = [
    "page.html",
    "page.css",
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
    name = "page",
    srcs = ["template.c"],
    hdrs = ["template.h"],
    visibility = ["//cli:__pkg__"],
)
