"""Compares mpilint's cost with a parse and with stock clang-tidy's MPI checks.

Times are CPU seconds, children included, unless they say "wall".
"""

import argparse
import functools
import itertools
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import projects
from scratch import Copy, sources_in

STOCK_CHECKS = "{Checks: '-*,mpi-*,clang-analyzer-optin.mpi.MPI-Checker'}"
MEANINGFUL_FLAG = re.compile(r"-([IDUO]|std=|isystem|include|iquote|pthread|fopenmp$)")
FLAGS_WITH_VALUE = ("-I", "-D", "-U", "-isystem", "-include", "-iquote")
# Files differ in cost, and so do runs of a few seconds.
EDITS = 5


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    mebibytes: float
    """The peak of the largest process."""
    status: int
    errors: str


@dataclass(frozen=True, order=True)
class Source:
    file: str
    directory: str
    flags: tuple[str, ...]


def measure(command: list[str], directory: str | None = None) -> Cost:
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        start = time.monotonic()
        child = subprocess.Popen(
            command, cwd=directory, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(cpu, wall, usage.ru_maxrss / 1024, child.returncode, errors.read())


@functools.cache
def wrapper_flags(compiler: str) -> list[str]:
    if not Path(compiler).name.startswith("mpi"):
        return []
    return shlex.split(subprocess.check_output([compiler, "-show"], text=True))


def sources_of(database: Path) -> list[Source]:
    """Each distinct C or C++ command, with the flags that bear on a parse."""
    sources = set()
    for entry in json.loads(database.read_text()):
        if Path(entry["file"]).suffix not in (".c", ".cc", ".cpp", ".cxx", ".C"):
            continue
        words = entry.get("arguments") or shlex.split(entry["command"])
        words = [word for word in words + wrapper_flags(words[0]) if word != "-DPIC"]
        flags = tuple(
            word
            for before, word in itertools.pairwise(words)
            if before in FLAGS_WITH_VALUE or MEANINGFUL_FLAG.match(word)
        )
        sources.add(Source(entry["file"], entry["directory"], flags))
    return sorted(sources)


def row(name: str, seconds: float, remark: str) -> None:
    print(f"  {name:<34}{seconds:8.2f} s  {remark}", flush=True)


class Benchmark:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.mpilint = str(
            Path(shutil.which(arguments.mpilint) or arguments.mpilint).absolute()
        )
        self.tidy_sample = arguments.tidy_sample
        self.root: Path | None = arguments.root
        self.scratch = scratch
        version = subprocess.check_output([self.mpilint, "--version"], text=True)
        self.llvm = version.split("LLVM ")[1].split(".")[0]

    def tool(self, name: str) -> str:
        return shutil.which(f"{name}-{self.llvm}") or name

    def check(self, database: Path, *options: str) -> Cost:
        cost = measure(
            [self.mpilint, "check", "--statistics", "-p", str(database), *options]
        )
        if cost.status not in (0, 1):
            sys.exit(f"mpilint could not check {database}:\n{cost.errors}")
        return cost

    def parse(self, source: Source) -> Cost:
        command = [self.tool("clang"), "-fsyntax-only", *source.flags, source.file]
        return measure(command, source.directory)

    def stock_tidy(self, source: Source) -> Cost:
        command = [self.tool("clang-tidy"), f"--config={STOCK_CHECKS}", source.file]
        return measure([*command, "--", *source.flags], source.directory)

    def compare(self, name: str, database: Path) -> None:
        sources = sources_of(database)
        print(f"{name}: {len(sources)} files")
        parses = {each: self.parse(each) for each in sources}
        parse = sum(each.cpu for each in parses.values())
        rejected = sum(each.status != 0 for each in parses.values())
        parse_peak = max(each.mebibytes for each in parses.values())
        row(
            "clang -fsyntax-only",
            parse,
            f"peak {parse_peak:.0f} MiB, {rejected} rejected",
        )

        sample = random.Random(1).sample(sources, min(self.tidy_sample, len(sources)))
        if sample:
            tidy = sum(self.stock_tidy(each).cpu for each in sample)
            ratio = tidy / sum(parses[each].cpu for each in sample)
            row(
                f"stock clang-tidy, {len(sample)} files",
                tidy,
                f"{ratio:.2f} x their parse",
            )

        cold = self.check(database, "--no-cache", "-j1")
        row(
            "mpilint --no-cache -j1",
            cold.cpu,
            f"{cold.cpu / parse:.2f} x the parse, peak {cold.mebibytes:.0f} MiB, "
            + parse_counts(cold),
        )
        copy = self.copy(database)
        filling = self.check(copy.database, copy.cache, "-j2")
        row(
            "mpilint -j2, filling the cache",
            filling.cpu,
            f"{cold.wall / filling.wall:.2f} x as fast as -j1 by wall time",
        )
        warm = self.check(copy.database, copy.cache)
        row("mpilint, nothing changed", warm.cpu, f"{warm.cpu / cold.cpu:.1%} of cold")
        edits = sorted(
            itertools.islice(self.edits(copy), EDITS), key=lambda each: each[1].cpu
        )
        for file, edited in edits:
            row(
                "mpilint, one file edited",
                edited.cpu,
                f"{edited.cpu / cold.cpu:.1%} of cold, {file.name}, "
                + parse_counts(edited),
            )

    def copy(self, database: Path) -> Copy:
        folders = [each.parent for each in sources_in(database)]
        root = (self.root or Path(os.path.commonpath(folders))).resolve()
        if self.scratch.is_relative_to(root):
            sys.exit(f"{root} holds more than the project; give --root")
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        return Copy(root, database, folder, self.mpilint)

    def edits(self, copy: Copy) -> Iterator[tuple[Path, Cost]]:
        """Adds a statement before one MPI call at a time, in a seeded order."""
        calls = copy.calls()
        for call in random.Random(1).sample(calls, len(calls)):
            with copy.replacing(call, f"({{ int added = 1; {call.spelt()}; }})") as new:
                # What looks like a call may be a declaration.
                if new and copy.run("facts", str(call.file)):
                    yield call.file, self.check(copy.database, copy.cache)

    def scale(self, files: int, kind: str, make: Callable[[Path, int], Path]) -> None:
        print(f"growth from {files} to {files * 10} {kind}")
        small, large = (
            self.check(make(self.scratch / f"{kind} {count}", count), "--no-cache")
            for count in (files, files * 10)
        )
        row(f"{files} files", small.cpu, f"peak {small.mebibytes:.0f} MiB")
        row(
            f"{files * 10} files",
            large.cpu,
            f"{large.cpu / small.cpu:.1f} x the time, peak {large.mebibytes:.0f} MiB, "
            f"{large.mebibytes / small.mebibytes:.1f} x the memory",
        )


def parse_counts(cost: Cost) -> str:
    return next(line for line in cost.errors.splitlines() if line.startswith("parsed:"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpilint", type=Path, default=Path("build/bin/mpilint"))
    parser.add_argument(
        "-p",
        dest="builds",
        type=Path,
        action="append",
        metavar="BUILD",
        help="a compilation database or its folder, in place of the default projects",
    )
    parser.add_argument(
        "--root",
        type=Path,
        help="the folder of which a copy is edited (default: that of all the sources); "
        "it must hold whatever they or their commands name by a relative path",
    )
    parser.add_argument(
        "--tidy-sample",
        type=int,
        default=10,
        metavar="N",
        help="run stock clang-tidy on a seeded sample of N files (default 10)",
    )
    parser.add_argument(
        "--files",
        type=int,
        default=50,
        metavar="N",
        help="generate N and 10 N files; 200 reaches a million lines (default 50)",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        benchmark = Benchmark(arguments, scratch)
        for build in arguments.builds or []:
            database = build / "compile_commands.json" if build.is_dir() else build
            benchmark.compare(str(build), database)
        if arguments.builds:
            return
        benchmark.compare(
            "SUNDIALS examples", projects.packaged_examples(scratch / "examples")
        )
        generated = projects.generate(scratch / "generated", arguments.files)
        benchmark.compare("generated project", generated)
        benchmark.scale(
            arguments.files, "generated files of 500 lines", projects.generate
        )
        benchmark.scale(
            arguments.files,
            "such files with a .clang-tidy each",
            projects.configured_folders,
        )


if __name__ == "__main__":
    main()
