"""Usage: fill_template.py TENURE TEMPLATE [NAME=VALUE]...

Prints the template with each @NAME@ filled in. The version, the commands and their options come
from the program TENURE itself, so that what is installed beside it cannot disagree with it.
"""

import re
import sys
from pathlib import Path

import completion
import man_page
from command_help import ask, read_commands

_FROM_HELP = {
    "BASH_COMMANDS": completion.bash_commands,
    "BASH_OPTIONS": completion.bash_options,
    "MAN_SECTIONS": man_page.sections,
    "MAN_SUMMARIES": man_page.summaries,
    "ZSH_COMMANDS": completion.zsh_commands,
    "ZSH_OPTIONS": completion.zsh_options,
}


def main(program: str, template: str, *assignments: str) -> None:
    values = dict(assignment.split("=", 1) for assignment in assignments)
    values["VERSION"] = ask(program, "--version").split()[1]

    def fill(mark: re.Match[str]) -> str:
        name = mark[1]
        return values[name] if name in values else _FROM_HELP[name](read_commands(program))

    sys.stdout.write(re.sub(r"@([A-Z_]+)@", fill, Path(template).read_text(encoding="utf-8")))


if __name__ == "__main__":
    main(*sys.argv[1:])
