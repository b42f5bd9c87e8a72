"""Fixes generated programs, and holds the result against real runs.

A fixed program must compile, print the same, end, free nothing twice, and leak
at no new site. A second fix must leave it alone.
"""

import argparse
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from handle_programs import Program, generate
from judge import BATCH, leaks_in_runs, output_of


def observe(
    programs: list[Program], folder: Path, mpicc: str
) -> tuple[dict[int, set[int]], list[str]]:
    """The sites that leak in each program, and all that the programs print."""
    leaks: dict[int, set[int]] = {}
    printed: list[str] = []
    for start in range(0, len(programs), BATCH):
        leaks |= leaks_in_runs(programs[start : start + BATCH], folder, mpicc)
        output = output_of(["timeout", "300", str(folder / "batch")])
        printed += re.findall(r"^(?:result|ran) .*", output, re.MULTILINE)
    return leaks, printed


def fixed(program: Program, folder: Path, fix: list[str], flags: list[str]) -> Program:
    folder /= str(program.seed)
    command = [*fix, *map(str, program.write(folder)), "--", *flags]
    (folder / ".clang-format").write_text("DisableFormat: true\n")
    results = []
    for _ in range(2):
        (folder / "left.txt").write_text(output_of(command, (0, 1)))
        results.append({name: (folder / name).read_text() for name in program.files})
    if results[0] != results[1]:
        sys.exit(f"seed {program.seed}: a second fix changed the files")
    return Program(program.seed, results[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--unsafe", action="store_true")
    parser.add_argument("--mpilint", default="mpilint")
    parser.add_argument("--mpicc", default="mpicc")
    parser.add_argument("--least-fixed", type=float, default=0, help="from 0 to 1")
    parser.add_argument("--keep", type=Path, help="leave the programs in this folder")
    arguments = parser.parse_args()
    flags = re.findall(r"(?<!\S)-I\S+", output_of([arguments.mpicc, "-show"]))

    programs = [generate(arguments.first + index) for index in range(arguments.count)]
    with (
        tempfile.TemporaryDirectory() as name,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        scratch = Path(name)
        fix = [arguments.mpilint, "fix", "-j1", f"--cache-dir={scratch}/cache"]
        fix += ["--unsafe"] * arguments.unsafe
        folder = arguments.keep or scratch
        results = list(pool.map(lambda each: fixed(each, folder, fix, flags), programs))
        before, printed = observe(programs, scratch, arguments.mpicc)
        after, printed_after = observe(results, scratch, arguments.mpicc)

    if printed != printed_after:
        sys.exit("the fixed programs print other results")
    harmed = [
        old.seed
        for old, new in zip(programs, results, strict=True)
        if not after[old.seed] <= before[old.seed]
        or (not before[old.seed] and old != new)
    ]
    for seed, sites in after.items():
        if sites:
            print(f"seed {seed}: still leaks at {sorted(sites)}")
    leaking = sum(map(bool, before.values()))
    cured = leaking - sum(map(bool, after.values()))
    print(f"{len(programs)} programs, {leaking} of which leak; harmed: {harmed}")
    print(
        f"{cured} fully fixed ({cured / max(leaking, 1):.1%}); leaking sites went from"
        f" {sum(map(len, before.values()))} to {sum(map(len, after.values()))}"
    )
    return int(bool(harmed) or cured < arguments.least_fixed * max(leaking, 1))


if __name__ == "__main__":
    sys.exit(main())
