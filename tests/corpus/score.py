"""Records the corpus, and scores tenure's verdicts against what each program truly does.

Exit status: 0; 1 if the runs together miss a target; 2 for a wrong call, or if a run has no score.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from cases import PARTS, CorpusError, find_cases
from judging import Result, judge
from recording import FORMS, Run, build, record

LEAST_FOUND_PERCENT = 97
MOST_ACCUSED_PERCENT = 2
RUNS_AT_ONCE = 12  # they mostly sleep
CORES = len(os.sched_getaffinity(0))

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def lengths(text: str) -> list[int]:
    seconds = sorted({int(length) for length in text.split(",")})
    shortest = max(form.first_moment_s for form in FORMS)
    if seconds[0] < shortest:
        raise argparse.ArgumentTypeError(f"the shortest is {shortest}")
    return seconds


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).absolute()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/corpus", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--tenure", type=existing_file, required=True, metavar="PATH",
        help="the command to score (scripts/corpus builds this tree's, if none is given)")
    add("--part", choices=(*PARTS, "all"), default="all")
    add("--only", default="*", metavar="PATTERNS", help="such as 'redis_*,*.rs'")
    add("--lengths", type=lengths, default="6,20", metavar="S,S", help="of the runs (6,20)")
    add("--keep", type=Path, metavar="DIR",
        help="keep binaries and recordings in DIR/PART/NAME, and use those that are there; "
        "remove that folder after changing a program")
    add("--driven-clock", type=existing_file, metavar="PATH.so",
        help="preload tests/support/driven_clock.c, and leave out servers and threaded programs")
    return parser.parse_args()


def plan(options: argparse.Namespace) -> list[Run]:
    parts = PARTS if options.part == "all" else (options.part,)
    return [
        Run(case, form, length_s, options.driven_clock)
        for case in find_cases(parts, options.only)
        if not (options.driven_clock and (case.is_server or case.has_threads))
        for form in FORMS
        for length_s in options.lengths
        if length_s >= case.fair_from_s
    ]


def for_each(
    items: Iterable[Item], work: Callable[[Item], Outcome], at_once: int, errors: list[str]
) -> dict[Item, Outcome]:
    """Gives the outcomes of the items that succeed, and adds the others to the errors."""
    outcomes = {}
    pool = ThreadPoolExecutor(at_once)
    try:
        for item, future in [(item, pool.submit(work, item)) for item in items]:
            try:
                outcomes[item] = future.result()
            except (CorpusError, OSError) as error:
                errors.append(str(error))
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes


def measure(runs: list[Run], tenure: Path, kept: Path, errors: list[str]) -> list[Result]:
    cases = dict.fromkeys(run.case for run in runs)
    built = for_each(cases, lambda case: build(case, kept), CORES, errors)
    longest_first = sorted((run for run in runs if run.case in built), key=lambda r: -r.length_s)
    at_once = CORES if runs[0].driven_clock else RUNS_AT_ONCE
    recorded = for_each(longest_first, lambda run: record(run, tenure, kept), at_once, errors)
    to_judge = [run for run in runs if run in recorded]
    return list(for_each(to_judge, lambda run: judge(run, tenure, kept), CORES, errors).values())


def figures(results: list[Result]) -> dict[str, list[bool]]:
    leaking = [result for result in results if result.run.case.leaks]
    healthy = [result for result in results if not result.run.case.leaks]
    return {
        "leak runs found": [r.end.found for r in leaking],
        "  or in a growing site's stack": [r.end.found_in_stack for r in leaking],
        "leak moments found": [m.found for r in leaking for m in r.moments],
        "  or then in such a stack": [m.found_in_stack for r in leaking for m in r.moments],
        "leak runs found, and later not": [bool(r.relapses) for r in leaking],
        "leak runs with another site accused": [bool(r.end.accused) for r in leaking],
        "  another at any moment": [any(j.accused for j in r.judgements) for r in leaking],
        "healthy runs accused": [bool(r.end.accused) for r in healthy],
        "  at any moment": [any(j.accused for j in r.judgements) for r in healthy],
        "healthy moments accused": [bool(m.accused) for r in healthy for m in r.moments],
        "runs with every site unknown": [not r.end.has_verdicts for r in results],
    }


def share(flags: list[bool]) -> str:
    if not flags:
        return "-"
    return f"{sum(flags)} of {len(flags)} {100 * sum(flags) / len(flags):5.1f}%"


def print_score(part: str, results: list[Result]) -> None:
    programs = figures([result for result in results if not result.run.case.is_server])
    servers = figures([result for result in results if result.run.case.is_server])
    print(f"{part:36}{'programs':>21}{'servers':>21}{'both':>21}")
    for label, both in figures(results).items():
        print(f"{label:36}{share(programs[label]):>21}{share(servers[label]):>21}{share(both):>21}")
    print()


def print_failures(results: list[Result]) -> None:
    for result in results:
        for judgement in result.judgements:
            if faults := judgement.faults():
                relapse = " (found just before)" if judgement in result.relapses else ""
                where = f"{result.run.case.part}/{result.run}, at {judgement.when}"
                print(f"{where}: {'; '.join(faults)}{relapse}")


def meets_targets(results: list[Result]) -> bool:
    rows = figures(results)
    found, accused = rows["leak runs found"], rows["healthy runs accused"]
    finds_enough = 100 * sum(found) >= LEAST_FOUND_PERCENT * len(found)
    return finds_enough and 100 * sum(accused) <= MOST_ACCUSED_PERCENT * len(accused)


def main() -> int:
    options = parse_options()
    runs = plan(options)
    if not runs:
        raise CorpusError("no run matches the options")
    errors: list[str] = []
    with tempfile.TemporaryDirectory(prefix="tenure-corpus.") as scratch:
        results = measure(runs, options.tenure, (options.keep or Path(scratch)).absolute(), errors)
    by_part = {part: [r for r in results if r.run.case.part == part] for part in PARTS}
    for part, its_results in by_part.items():
        if its_results:
            print_score(part, its_results)
    print_failures(results)
    if errors:
        raise CorpusError("\nerror: ".join(errors))
    return 0 if meets_targets(results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CorpusError as failure:
        print(f"error: {failure}", file=sys.stderr)
        sys.exit(2)
