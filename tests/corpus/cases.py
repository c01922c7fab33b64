"""The corpus's programs and servers, and the truth that each states in its opening comment."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

CORPUS = Path(__file__).resolve().parent
PARTS = ("development", "held_out")
SUFFIXES = (".c", ".cc", ".rs", ".sh")


class CorpusError(Exception):
    """Something could not be built, recorded or read, and so has no score."""


@dataclass(frozen=True)
class Case:
    source: Path
    leaks: tuple[str, ...]  # a shell pattern for each leaking function; empty if it is healthy
    fair_from_s: int
    has_threads: bool

    @property
    def name(self) -> str:
        return self.source.stem

    @property
    def part(self) -> str:
        return self.source.parent.name

    @property
    def is_server(self) -> bool:
        return self.source.suffix == ".sh"


def read_case(source: Path) -> Case:
    field = r"^(?://!?| \*|#) (Leaks|From|Threads): (.+?)(?: \*/)?$"
    fields = dict(re.findall(field, source.read_text(), re.MULTILINE))
    start = re.fullmatch(r"(\d+) s", fields.get("From", "0 s"))
    if "Leaks" not in fields or not start:
        raise CorpusError(f"{source} needs a line 'Leaks: ...', and may have one like 'From: 8 s'")
    leaks = () if fields["Leaks"] == "none" else tuple(fields["Leaks"].split(", "))
    return Case(source, leaks, int(start[1]), fields.get("Threads") == "yes")


def find_cases(parts: tuple[str, ...], patterns: str) -> list[Case]:
    return [
        read_case(source)
        for part in parts
        for source in sorted((CORPUS / part).iterdir())
        if source.suffix in SUFFIXES
        and any(
            fnmatchcase(name, pattern.strip())
            for name in (source.stem, source.name)
            for pattern in patterns.split(",")
        )
    ]
