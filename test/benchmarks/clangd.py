"""clangd.py [FILE[:LINE]...]: the time that mpilint-clangd adds to stock clangd's.

Both come from the PATH. Each FILE needs a compilation database with which stock
clangd finds mpi.h. With no FILE, it takes the largest of SUNDIALS's MPI examples.
Each edit adds a statement before LINE, or else an empty line at the end.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import projects
from lsp import Document

ROUNDS = 5
EDITS = 4


def cpu_seconds(document: Document) -> float:
    # Linux's clock id for another process's CPU time.
    return time.clock_gettime((~document.server.pid << 3) | 2)


def edit(text: str, line: int | None) -> str:
    if line is None:
        return text + "\n"
    lines = text.split("\n")
    lines.insert(line - 1, "(void)0;")
    return "\n".join(lines)


def measure(server: str, source: Path, line: int | None) -> dict[str, float]:
    document = Document([server], source)
    start = cpu_seconds(document)
    document.open()
    opened = cpu_seconds(document)
    for _ in range(EDITS):
        document.change(edit(document.text, line))
    edited = cpu_seconds(document)
    document.close()
    errors = [each["message"] for each in document.diagnostics if each["severity"] == 1]
    if errors:
        sys.exit(f"{server} cannot compile {source}: {errors[0]}")
    return {"open": opened - start, "edit": (edited - opened) / EDITS}


def compare(source: Path, line: int | None = None) -> None:
    rounds = [
        (measure("clangd", source, line), measure("mpilint-clangd", source, line))
        for _ in range(ROUNDS)
    ]
    lines = source.read_bytes().count(b"\n")
    print(f"{source.name}, {lines} lines: median CPU time to the diagnostics")
    for step in ("open", "edit"):
        stock = statistics.median(pair[0][step] for pair in rounds)
        ours = statistics.median(pair[1][step] for pair in rounds)
        print(
            f"  {step}: clangd {stock * 1000:.0f} ms, "
            f"mpilint-clangd {ours * 1000:.0f} ms, {ours / stock - 1:+.0%}"
        )


def compare_on_example() -> None:
    flags = re.findall(r"-I\S+", subprocess.check_output(["mpicc", "-show"], text=True))
    with tempfile.TemporaryDirectory() as folder:
        database = projects.packaged_examples(Path(folder, "examples"))
        sources = [Path(each["file"]) for each in json.loads(database.read_text())]
        largest = max(sources, key=lambda each: each.stat().st_size)
        largest.with_name("compile_flags.txt").write_text("\n".join(flags))
        compare(largest)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        path, _, number = name.partition(":")
        compare(Path(path), int(number) if number else None)
    if not sys.argv[1:]:
        compare_on_example()
