"""Builds and records the cases. What an earlier call left in the same folder is used again."""

import os
import shutil
import signal
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from cases import CORPUS, Case, CorpusError

WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Werror"]
SPARE_TIME_S = 120  # beyond its length, before a run counts as hung


@dataclass(frozen=True)
class Form:
    name: str
    options: tuple[str, ...]
    first_moment_s: int  # by when it has the checkpoints for a verdict
    driven_interval: str  # the automatic one differs from run to run, even with a driven clock


FORMS = (Form("reporting", (), 4, "16k"), Form("production", ("--no-report",), 6, "64k"))


@dataclass(frozen=True)
class Run:
    case: Case
    form: Form
    length_s: int
    driven_clock: Path | None

    def __str__(self) -> str:
        return f"{self.case.source.name} {self.form.name} {self.length_s} s"

    def recording(self, kept: Path) -> Path:
        suffix = "-driven" if self.driven_clock else ""
        return folder_of(self.case, kept) / f"{self.form.name}-{self.length_s}{suffix}"


def folder_of(case: Case, kept: Path) -> Path:
    return kept / case.part / case.name


def binary_of(case: Case, kept: Path) -> Path:
    return folder_of(case, kept) / case.name


def compiler_command(case: Case) -> list[str]:
    source = str(case.source)
    debug = [] if zlib.crc32(case.name.encode()) % 4 == 0 else ["-g"]
    if case.source.suffix == ".rs":
        rustc = os.environ.get("RUSTC", "rustc")
        return [rustc, "--edition=2021", "-Copt-level=2", *debug, source]
    compiler = ["gcc", "-std=gnu11"] if case.source.suffix == ".c" else ["g++", "-std=gnu++17"]
    options = ["-O2", *debug, *WARNINGS, f"-I{CORPUS.parents[1]}", "-pthread"]
    return [*compiler, *options, source, "-lm"]


def build(case: Case, kept: Path) -> None:
    binary = binary_of(case, kept)
    binary.parent.mkdir(parents=True, exist_ok=True)
    if case.is_server or binary.exists():
        return
    result = subprocess.run(
        [*compiler_command(case), "-o", str(binary)], capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise CorpusError(f"{case.source.name} does not compile:\n{result.stderr}")


def execute(run: Run, command: list[str], environment: dict[str, str], folder: str) -> None:
    log = Path(folder, "log")
    with log.open("wb") as output, subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        process_group=0,  # so that a server can be ended with its script
    ) as process:
        try:
            status = process.wait(2 * run.length_s + SPARE_TIME_S)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise CorpusError(f"{run} did not end") from None
    if status != 0:
        raise CorpusError(f"{run} ended with {status}:\n{log.read_text(errors='replace')[-1000:]}")


def record(run: Run, tenure: Path, kept: Path) -> None:
    if run.recording(kept).exists():
        return
    prefix = [str(tenure), "run", *run.form.options, "-o", "recording"]
    environment = {}
    if run.driven_clock:
        seed = zlib.crc32(str(run).encode())
        prefix += ["--seed", str(seed), "--interval", run.form.driven_interval]
        environment["LD_PRELOAD"] = str(run.driven_clock)
        environment["TENURE_OPTIONS"] = "early-paths=off"  # a clone takes real time
    prefix.append("--")
    if run.case.is_server:
        environment["RECORD"] = " ".join(prefix)
        command = ["bash", str(run.case.source)]
    else:
        command = [*prefix, str(binary_of(run.case, kept))]
    # Only a run that succeeds is kept. A short path also leaves room for a socket's name.
    with tempfile.TemporaryDirectory(prefix="tenure-corpus.") as folder:
        execute(run, [*command, str(run.length_s)], environment, folder)
        if not Path(folder, "recording").is_dir():
            raise CorpusError(f"{run} recorded nothing")
        shutil.move(Path(folder, "recording"), run.recording(kept))
