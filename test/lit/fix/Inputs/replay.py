"""Holds `mpilint fix` against a test that is written as the patch it should make.

"=== NAME" starts a file. In it, a line starts with " " if it stays, with "-" if
it goes and with "+" if it comes. A line "? TEXT" stands for one finding that
remains, with TEXT in the note that says why. The fixed files must compile with
no warning, and a second run must leave them alone.
"""

import argparse
import difflib
import re
import shutil
import subprocess
import sys
from pathlib import Path


def side_of(patch: str, mark: str) -> dict[str, str]:
    parts = re.split(r"^=== (.*)\n", patch, flags=re.MULTILINE)
    return {
        name: "".join(
            line[1:] + "\n" for line in text.splitlines() if line[:1] in ("", " ", mark)
        )
        for name, text in zip(parts[1::2], parts[2::2], strict=True)
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--unsafe", action="store_true")
    parser.add_argument("--untouched", action="store_true", help="expect no edit")
    parser.add_argument("flags", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    patch = arguments.test.read_text()
    before = {".clang-format": "DisableFormat: true\n", **side_of(patch, "-")}
    after = before if arguments.untouched else side_of(patch, "+")

    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, text in before.items():
        (folder / name).write_text(text)
    sources = [name for name in before if name.endswith((".c", ".cpp"))]
    flags = ["-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", *arguments.flags]
    command = ["mpilint", "fix", *["--unsafe"] * arguments.unsafe, *sources]

    for run in ("first", "second"):
        done = subprocess.run(
            [*command, "--", *flags],
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        print(f"The {run} run:\n{done.stdout}{done.stderr}")
        wrong = [
            line
            for name, text in after.items()
            for line in difflib.unified_diff(
                text.splitlines(True),
                (folder / name).read_text().splitlines(True),
                f"expected {name}",
                f"actual {name}",
            )
        ]
        reasons = re.findall(r"note: not fixed: (.*)", done.stdout)
        wanted = re.findall(r"^\? (.*)", patch, re.MULTILINE)
        if arguments.untouched:
            wanted = [""] * max(len(reasons), 1)
        if len(reasons) != len(wanted) or not all(
            map(str.__contains__, reasons, wanted)
        ):
            wrong.append(f"expected the reasons {wanted}\n")
        if wrong or done.returncode != bool(wanted):
            sys.exit("".join(wrong) + f"exit status {done.returncode}")
    warnings = ["-Wall", "-Wno-unused", "-Werror"]
    return subprocess.call(
        ["clang", "-fsyntax-only", *warnings, *flags, *sources], cwd=folder
    )


if __name__ == "__main__":
    sys.exit(main())
