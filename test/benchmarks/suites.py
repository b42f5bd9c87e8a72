"""Scores the labelled codes of the MPI Bugs Initiative, or of MPI-BugBench.

A faulty code counts if it gets a rule that fits its label.
"""

import argparse
import collections
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ARGUMENT = {"invalid-argument"}
COLLECTIVE = {"collective-mismatch"}
UNMATCHED = {"unmatched-send", "unmatched-recv"}
ORDER = COLLECTIVE | UNMATCHED | {"deadlock", "buffering-hazard"}
RULES: dict[str, set[str]] = {
    "BufferingHazard": {"buffering-hazard", "deadlock"},
    "CallMatching": ORDER,
    "CommunicatorMatching": ORDER,
    "DatatypeMatching": COLLECTIVE | {"message-mismatch", "buffer-type-mismatch"},
    "DoubleEpoch": {"rma-epoch"},
    "IHCallMatching": ORDER,
    "InvalidBuffer": ARGUMENT | {"buffer-type-mismatch", "pending-buffer"},
    "InvalidCommunicator": ARGUMENT | {"use-after-free"},
    "InvalidDatatype": ARGUMENT | {"use-after-free", "uncommitted-type"},
    "LocalConcurrency": {"pending-buffer"},
    "MissingEpoch": {"rma-epoch"},
    "MissingStart": UNMATCHED,
    "MissingWait": {"handle-leak", "invalid-free"},
    "OperatorMatching": COLLECTIVE,
    "RootMatching": COLLECTIVE,
    "TagMatching": UNMATCHED,
}


def label_of(code: Path) -> str:
    if code.name.startswith(("Correct-", "LocalConcurrency-")):
        return code.name.split("-")[0].replace("Correct", "OK")
    errors = re.findall(r"\| ERROR: (\w+)", code.read_text())
    return str(errors[0]) if errors else "OK"


def rules_for(label: str) -> set[str]:
    if label.endswith("Leak"):
        return {"handle-leak"}
    return RULES.get(label, ARGUMENT if label.startswith("Invalid") else set())


def check(code: Path, mpilint: str, flags: list[str]) -> set[str]:
    command = [mpilint, "check", "--format=json", "-j1", str(code), "--", *flags]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode not in (0, 1):
        return {"failed"}
    findings = json.loads(done.stdout)["findings"]
    return {each["rule"].removeprefix("mpilint-") for each in findings}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codes", type=Path, nargs="+", help="files, or folders of them")
    parser.add_argument("--flag", action="append", default=[], help="for the compiler")
    parser.add_argument("--list", action="store_true", help="name each wrong result")
    parser.add_argument("--mpilint", default="mpilint")
    arguments = parser.parse_args()
    codes = [
        code
        for path in arguments.codes
        for code in (sorted(path.rglob("*.c")) if path.is_dir() else [path])
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = pool.map(lambda c: check(c, arguments.mpilint, arguments.flag), codes)
    right: collections.Counter[str] = collections.Counter()
    total: collections.Counter[str] = collections.Counter()
    for code, rules in zip(codes, found, strict=True):
        label = label_of(code)
        fits = not rules if label == "OK" else bool(rules & rules_for(label))
        total[label] += 1
        right[label] += fits
        if arguments.list and not fits:
            print(f"{code}: {label}: {' '.join(sorted(rules)) or 'nothing'}")
    for label in sorted(total):
        print(f"{label}: {right[label]} of {total[label]}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
