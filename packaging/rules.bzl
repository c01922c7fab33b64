"""The installed files, and those among them that are made from templates."""

def installed_files(name, files):
    """Gives each label in `files` its path, in two forms.

    NAME_tree is the folder NAME, to run in place. NAME.tar is to unpack into a prefix: it also has
    the linker's names for the libraries, and no entries for folders, which may be someone else's.
    """
    sources = {label: None for label in files.values()}.keys()
    native.genrule(
        name = name + "_tree",
        srcs = sources,
        outs = [name + "/" + path for path in files],
        cmd = " && ".join([
            "cp $(location %s) $(location %s/%s)" % (label, name, path)
            for path, label in files.items()
        ]),
    )

    copies = [
        "install -D -m %s $(location %s) $@.d/%s" % ("755" if path.startswith("bin/") else "644", label, path)
        for path, label in files.items()
    ]
    links = {path[:-len(".0")]: path.split("/")[-1] for path in files if path.endswith(".so.0")}
    native.genrule(
        name = name + "_archive",
        srcs = sources,
        outs = [name + ".tar"],
        cmd = " && ".join(copies + ["ln -sf %s $@.d/%s" % (to, link) for link, to in links.items()] + [
            "tar -cf $@ -C $@.d --owner=0 --group=0 --mtime=@0 " + " ".join(files.keys() + links.keys()),
            "rm -r $@.d",
        ]),
    )

def from_template(name, template = None, **values):
    """The file `name`: see fill_template.py."""
    template = "templates/" + (template or name)
    native.genrule(
        name = "fill_" + name,
        # As a tool, the command would be compiled a second time.
        srcs = [template, "//cli:tenure", "command_help.py", "completion.py", "fill_template.py", "man_page.py"],
        outs = [name],
        # A cross-build cannot run its own, and names another.
        cmd = "python3 -B $(location fill_template.py) $${NATIVE_TENURE:-$(location //cli:tenure)} $(location %s) %s >$@" % (
            template,
            " ".join(["'%s=%s'" % pair for pair in values.items()]),
        ),
    )
