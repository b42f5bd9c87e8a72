"""agreement.py MPICC SCRATCH FILE...: prints what `mpilint check` finds in each
file, and fails if another front door finds anything else."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from lsp import Document

# Line, rule and message. Columns count bytes in one door and letters in another.
Findings = list[tuple[int, str, str]]
WARNING = re.compile(
    r"^.*?:(\d+):\d+: warning: (.*) \[(mpilint-[a-z-]+)\]$", re.MULTILINE
)


def output_of(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    text = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode > 1 or "error: " in text:
        sys.exit(f"{' '.join(command)} failed:\n{text}")
    return text


def warnings_of(source: Path, *command: str) -> Findings:
    found = WARNING.findall(output_of(source.parent, *command))
    return sorted((int(line), rule, text.lower()) for line, text, rule in found)


def in_editor(source: Path) -> Findings:
    document = Document(["mpilint-clangd"], source)
    document.open()
    document.close()
    return sorted(
        (
            each["range"]["start"]["line"] + 1,
            each["code"],
            each["message"].removesuffix(" (fix available)").lower(),
        )
        for each in document.findings()
    )


def other_doors(source: Path, build: list[str]) -> dict[str, Findings]:
    plugin = output_of(source.parent, "mpilint", "plugin-path").strip()
    flags = re.findall(r"-I\S+", output_of(source.parent, build[0], "-show"))
    tidy = ["--checks=-clang-*", source.name]
    commands = {
        "clang-tidy": ["clang-tidy", "--load", plugin, *tidy, "--", *flags],
        "mpilint-tidy": ["mpilint-tidy", *tidy],
        "mpilint scan-build": ["mpilint", "scan-build", "-o", "reports", *build],
    }
    found = {door: warnings_of(source, *words) for door, words in commands.items()}
    return {**found, "mpilint-clangd": in_editor(source)}


def agree(original: Path, folder: Path, mpicc: str) -> bool:
    folder.mkdir(parents=True)
    source = Path(shutil.copy(original, folder))
    if (settings := original.with_suffix(".clang-tidy")).exists():
        shutil.copy(settings, folder / ".clang-tidy")
    compiler = mpicc if source.suffix == ".c" else mpicc.replace("mpicc", "mpicxx")
    build = [compiler, "-fsyntax-only", source.name]
    entry = {"directory": str(folder), "file": source.name, "arguments": build}
    (folder / "compile_commands.json").write_text(json.dumps([entry]))

    expected = warnings_of(source, "mpilint", "check", "-p", ".")
    for line, rule, _ in expected:
        print(f"{source.name}:{line}: {rule}")
    differing = {
        door: found
        for door, found in other_doors(source, build).items()
        if found != expected
    }
    for door, found in differing.items():
        print(f"{original}: {door} differs: {sorted(set(found) ^ set(expected))}")
    return not differing


def main() -> int:
    mpicc, scratch, *files = sys.argv[1:]
    shutil.rmtree(scratch, ignore_errors=True)
    agreed = [
        agree(Path(file), Path(scratch, str(index)).absolute(), mpicc)
        for index, file in enumerate(files)
    ]
    print(f"{sum(agreed)} of {len(agreed)} agree")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
