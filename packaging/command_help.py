"""Reads the output of `tenure --help` and `tenure COMMAND --help`."""

import re
import subprocess
from dataclasses import dataclass, field

_COMMAND = re.compile(r"^  ([a-z]+) +(\S.*)$", re.MULTILINE)
_OPTION = re.compile(r"  (?P<names>-[\w-]+(?:, -[\w-]+)*)(?: (?P<value>\S+))? +(?P<text>\S.*)")


@dataclass
class Option:
    """One entry of a command's list, such as `--since, --until TIME`."""

    names: list[str]
    value: str | None
    text: str
    choices: dict[str, str] = field(default_factory=dict)  # where each has a line of its own


@dataclass
class Command:
    name: str
    summary: str
    usages: list[str]
    parts: list[str | Option]  # paragraphs and options, in their order

    @property
    def options(self) -> list[Option]:
        return [part for part in self.parts if isinstance(part, Option)]


def ask(program: str, *arguments: str) -> str:
    return subprocess.check_output([program, *arguments], text=True)


def _read_option(entry: str) -> Option:
    first, *more = entry.splitlines()
    match = _OPTION.fullmatch(first)
    if not match:
        raise SystemExit(f"--help has a line that is not '  --NAME [VALUE]  TEXT': {first}")
    names = match["names"].split(", ")
    if match["value"] and match["value"].isalpha() and match["value"].islower():
        lines = [first[match.start("value") :], *more]
        return Option(names, names[-1].lstrip("-").upper(), "", dict(map(_read_choice, lines)))
    return Option(names, match["value"], " ".join([match["text"], *map(str.strip, more)]))


def _read_choice(line: str) -> tuple[str, str]:
    word, text = line.split(maxsplit=1)
    return word, text


def _read_command(name: str, summary: str, text: str) -> Command:
    usage, *paragraphs = text.strip().split("\n\n")
    usages = [line.strip() for line in usage.removeprefix("Usage:").splitlines()]
    parts: list[str | Option] = []
    for paragraph in paragraphs:
        for entry in re.split(r"\n(?=  -)", paragraph):
            parts.append(_read_option(entry) if entry.startswith("  -") else entry)
    return Command(name, summary, usages, parts)


def read_commands(program: str) -> list[Command]:
    return [
        _read_command(name, summary, ask(program, name, "--help"))
        for name, summary in _COMMAND.findall(ask(program, "--help"))
    ]
