"""A copy of a project that a benchmark may edit, and the MPI calls in its text."""

import contextlib
import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Latin-1 keeps every byte of a source as it is.
ENCODING = "latin-1"
CALL = re.compile(r"\b(\w*MPI_)([A-Z][a-z]\w*)\s*\(")


@dataclass
class Call:
    file: Path
    begin: int
    end: int
    # Projects wrap calls under such names as hypre_MPI_Send.
    prefix: str
    name: str
    arguments: list[str]

    def spelt(self, index: int = 0, argument: str | None = None) -> str:
        arguments = self.arguments.copy()
        arguments[index] = argument or arguments[index]
        return f"{self.prefix}{self.name}({','.join(arguments)})"


def calls_in(file: Path) -> Iterator[Call]:
    text = file.read_bytes().decode(ENCODING)
    for found in CALL.finditer(text):
        depth, start, arguments = 1, found.end(), []
        for mark in re.compile(r"[(),]").finditer(text, start):
            depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
            if depth == 0 or (depth == 1 and mark[0] == ","):
                arguments.append(text[start : mark.start()])
                start = mark.end()
            if depth == 0:
                yield Call(file, found.start(), start, found[1], found[2], arguments)
                break


def sources_in(database: Path) -> set[Path]:
    entries = json.loads(database.read_text())
    return {Path(each["directory"], each["file"]).resolve() for each in entries}


class Copy:
    """The project and its compilation database, in a scratch folder."""

    def __init__(self, root: Path, database: Path, scratch: Path, mpilint: str) -> None:
        self.root = scratch / root.name
        shutil.copytree(
            root, self.root, symlinks=True, ignore=shutil.ignore_patterns(".git", "*.o")
        )
        old, new = (json.dumps(str(each))[1:-1] for each in (root, self.root))
        self.database = scratch / "compile_commands.json"
        self.database.write_text(database.read_text().replace(old, new))
        # A link may lead back to the user's own file.
        self.sources = sorted(
            each for each in sources_in(self.database) if each.is_relative_to(self.root)
        )
        self.mpilint = mpilint
        self.cache = f"--cache-dir={scratch}/cache"

    def run(self, *words: str) -> str:
        command = [self.mpilint, *words, "-p", str(self.database), self.cache]
        done = subprocess.run(command, cwd=self.root, capture_output=True, check=False)
        return done.stdout.decode(errors="replace")

    def calls(self) -> list[Call]:
        return [call for file in self.sources for call in calls_in(file)]

    @contextlib.contextmanager
    def replacing(self, call: Call, text: str) -> Iterator[bool]:
        """Tells whether the facts have changed.

        They have not in a comment, or in code that is not compiled.
        """
        original = call.file.read_bytes()
        facts = self.run("facts", str(call.file))
        before, after = original[: call.begin], original[call.end :]
        call.file.write_bytes(before + text.encode(ENCODING) + after)
        try:
            yield self.run("facts", str(call.file)) != facts
        finally:
            call.file.write_bytes(original)
