"""Holds mpilint's findings on generated programs against real runs.

Each program runs under message_layer.c at the sizes that it is written for. A
warning of a lost message is false unless one of those runs leaves that very site
unmatched, and one of another rule across ranks is false if no run shows a fault.
"""

import argparse
import shlex
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from judge import SITE, WARNING, output_of
from message_programs import PRELUDE, Program, generate

# By seed, the rule and site of each fault.
Faults = defaultdict[int, set[tuple[str, int]]]
ACROSS_RANKS = {"deadlock", "collective-mismatch", "message-mismatch"}


def faults_in_runs(
    programs: list[Program], folder: Path, mpicc: str, mpiexec: list[str]
) -> Faults:
    lines = [PRELUDE, "extern int site;", "void judge(int, void (*)(void));"]
    for program in programs:
        body = SITE.sub(r"site = \1;", program.body)
        lines.append(f"static void program_{program.seed}(void) {{\n{body}}}")
    lines.append("void judge_all(int size) {")
    for program in programs:
        test = " || ".join(f"size == {size}" for size in program.sizes)
        lines.append(f"if ({test}) judge({program.seed}, program_{program.seed});")
    source, binary = folder / "all.c", folder / "all"
    source.write_text("\n".join([*lines, "}\n"]))
    layer = Path(__file__).with_name("message_layer.c")
    output_of([mpicc, "-w", "-pthread", str(source), str(layer), "-o", str(binary)])

    report = folder / "faults.txt"
    report.write_text("")
    for size in sorted({size for program in programs for size in program.sizes}):
        output_of([*mpiexec, "-n", str(size), str(binary), str(report)])
    faults: Faults = defaultdict(set)
    for line in report.read_text().splitlines():
        rule, seed, site = line.split()
        faults[int(seed)].add((rule, int(site)))
    return faults


def warnings_on(programs: list[Program], folder: Path, check: list[str]) -> Faults:
    sources = [folder / f"{program.seed}.c" for program in programs]
    for program, source in zip(programs, sources, strict=True):
        source.write_text(program.text())
    # Checked together, two of them may pass for the parts of one job.
    output = "".join(
        output_of([*check[:3], str(source), *check[3:]], (0, 1)) for source in sources
    )
    warnings: Faults = defaultdict(set)
    for path, line, rule in WARNING.findall(output):
        if rule.startswith("unmatched-") or rule in ACROSS_RANKS:
            text = (folder / Path(path).name).read_text().splitlines()[int(line) - 1]
            site = SITE.search(text)
            warnings[int(Path(path).stem)].add((rule, int(site[1]) if site else 0))
    return warnings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--mpilint", default="mpilint")
    parser.add_argument("--mpicc", default="mpicc")
    parser.add_argument("--mpiexec", type=shlex.split, default="mpiexec")
    parser.add_argument("--least-recall", type=float, default=0, help="from 0 to 1")
    parser.add_argument("--keep", type=Path, help="leave the programs in this folder")
    arguments = parser.parse_args()
    shown = output_of([arguments.mpicc, "-show"]).split()
    check = [arguments.mpilint, "check", "--no-cache", "--"]
    check += [word for word in shown if word.startswith("-I")]

    programs = [generate(arguments.first + index) for index in range(arguments.count)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        faults = faults_in_runs(programs, folder, arguments.mpicc, arguments.mpiexec)
        warnings = warnings_on(programs, folder, check)

    faulty = found = false = 0
    for program in programs:
        real, warned = faults[program.seed], warnings[program.seed]
        if real and not program.planted:
            sys.exit(f"seed {program.seed}: no fault was planted, but runs show {real}")
        true = {each for each in warned if real and each[0] in ACROSS_RANKS}
        true |= real & warned
        for rule, site in sorted(warned - true):
            print(f"seed {program.seed}: false {rule} at site {site}")
        if real and not true:
            print(f"seed {program.seed}: missed {sorted(real)}")
        faulty += bool(real)
        found += bool(true)
        false += len(warned - true)
    print(f"{len(programs)} programs, {faulty} of which leave a call unmatched")
    print(f"{false} false warnings; {found} found ({found / max(faulty, 1):.1%})")
    return int(false > 0 or found < arguments.least_recall * max(faulty, 1))


if __name__ == "__main__":
    sys.exit(main())
