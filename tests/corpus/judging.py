"""Sets what tenure says of a recording, at its end and earlier, against the truth."""

import json
import subprocess
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from cases import CorpusError
from recording import Run

MOMENTS_APART_S = 2
LEAST_RECORDED = 0.75  # of a run's length; with less, the recorder stopped early


@dataclass(frozen=True)
class Site:
    name: str
    verdict: str
    live_bytes: float
    stack: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name} is {self.verdict} ({self.live_bytes / 1e6:.1f} MB)"

    def is_named(self, pattern: str) -> bool:
        return fnmatchcase(self.name, pattern)

    def passes_through(self, pattern: str) -> bool:
        return any(fnmatchcase(function, pattern) for function in (self.name, *self.stack))


@dataclass(frozen=True)
class Judgement:
    leaks: tuple[str, ...]
    moment_s: int | None  # None for the end
    sites: tuple[Site, ...]

    @property
    def when(self) -> str:
        return "the end" if self.moment_s is None else f"{self.moment_s} s"

    @property
    def has_verdicts(self) -> bool:
        return any(site.verdict != "unknown" for site in self.sites)

    @property
    def growing(self) -> list[Site]:
        return [site for site in self.sites if site.verdict == "growing"]

    @property
    def missed(self) -> list[str]:
        return [leak for leak in self.leaks if not any(s.is_named(leak) for s in self.growing)]

    @property
    def found(self) -> bool:
        return not self.missed

    @property
    def found_in_stack(self) -> bool:
        return all(any(s.passes_through(leak) for s in self.growing) for leak in self.leaks)

    @property
    def accused(self) -> list[Site]:
        """The growing sites that are not the leaks, including a leak under a wrong name."""
        return [s for s in self.growing if not any(s.is_named(leak) for leak in self.leaks)]

    def faults(self) -> list[str]:
        faults = []
        for leak in self.missed:
            near = [site for site in self.sites if site.passes_through(leak)]
            near.sort(key=lambda site: (site.verdict != "growing", -site.live_bytes))
            kind = "misnamed" if near and near[0].verdict == "growing" else "missed"
            faults.append(f"{kind} {leak}: {near[0] if near else 'no site has it in its stack'}")
        for site in self.accused:
            if not any(site.passes_through(leak) for leak in self.missed):
                faults.append(f"accused: {site}")
        return faults


@dataclass(frozen=True)
class Result:
    run: Run
    moments: tuple[Judgement, ...]
    end: Judgement

    @property
    def judgements(self) -> tuple[Judgement, ...]:
        return (*self.moments, self.end)

    @property
    def relapses(self) -> list[Judgement]:
        """Where a leak that had just been found is not."""
        pairs = zip(self.judgements, self.judgements[1:])
        return [later for earlier, later in pairs if earlier.found and not later.found]


def read_site(site: dict[str, Any]) -> Site:
    return Site(
        site["site"],
        site["verdict"],
        site.get("bytes_before_shutdown") or site["live_bytes"],
        tuple(frame["function"] or "" for frame in site["stack"]),
    )


def judge_at(run: Run, moment_s: int | None, tenure: Path, kept: Path) -> Judgement:
    until = [] if moment_s is None else ["--until", f"{moment_s}s"]
    command = [str(tenure), "report", str(run.recording(kept)), "--json", *until]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise CorpusError(f"{' '.join(command)} ended with {result.returncode}: {result.stderr}")
    processes = json.loads(result.stdout)["processes"]
    sites = tuple(read_site(site) for process in processes for site in process["sites"])
    if not sites:
        raise CorpusError(f"{' '.join(command)} shows no sites")
    recorded_s = max(process["duration_s"] for process in processes)
    if moment_s is None and recorded_s < LEAST_RECORDED * run.length_s:
        raise CorpusError(f"{run} has only {recorded_s:.1f} s recorded")
    return Judgement(run.case.leaks, moment_s, sites)


def judge(run: Run, tenure: Path, kept: Path) -> Result:
    moments = tuple(
        judge_at(run, moment_s, tenure, kept)
        for moment_s in range(run.form.first_moment_s, run.length_s, MOMENTS_APART_S)
        if moment_s >= run.case.fair_from_s
    )
    return Result(run, moments, judge_at(run, None, tenure, kept))
