"""Plants one defect at a time in a copy of a project, and counts those noticed.

A defect is noticed if `mpilint check` then has a finding that it had not before, or
says something else of a line, as that a leak is now on every path.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from scratch import Call, Copy

TAGGED = {"Send", "Ssend", "Isend", "Issend", "Recv", "Irecv", "Sendrecv"}
COLLECTIVES = {"Barrier", "Bcast", "Reduce", "Allreduce", "Gather", "Allgather"}
OTHER_TYPE = {"MPI_INT": "MPI_DOUBLE", "MPI_DOUBLE": "MPI_INT"}


def deleting(names: str) -> Callable[[Call], str | None]:
    def delete(call: Call) -> str | None:
        lines = "".join(re.findall(r"\\?\r?\n", call.spelt()))
        return f"0{lines}" if re.fullmatch(names, call.name) else None

    return delete


def change_tag(call: Call) -> str | None:
    if call.name not in TAGGED or len(call.arguments) < 6:
        return None
    tag = call.arguments[4]
    return None if "ANY_TAG" in tag else call.spelt(4, f"({tag}) + 77")


def change_datatype(call: Call) -> str | None:
    for index, argument in enumerate(call.arguments):
        for old, new in OTHER_TYPE.items():
            if call.name in TAGGED | COLLECTIVES and argument.rstrip().endswith(old):
                return call.spelt(index, argument.replace(old, new))
    return None


def guard_collective(call: Call) -> str | None:
    if call.name not in COLLECTIVES:
        return None
    comm = " ".join(call.arguments[-1].split())
    ask = f"int planted; {call.prefix}Comm_rank({comm}, &planted);"
    return f"({{ {ask} planted ? 0 : {call.spelt()}; }})"


DEFECTS: dict[str, Callable[[Call], str | None]] = {
    "free": deleting(r"\w+_free|\w+_free_keyval|Free_mem|File_close"),
    "wait": deleting("Wait|Waitall"),
    "receive": deleting("Recv"),
    "tag": change_tag,
    "datatype": change_datatype,
    "collective": guard_collective,
}


def check(copy: Copy) -> tuple[set[tuple[str, str, int, str]], int]:
    """The findings, and the number of files that failed."""
    output = copy.run("check", "--format=json")
    if not output:
        sys.exit("mpilint cannot check this project")
    report = json.loads(output)
    found = {
        (f["rule"], f["file"], f["line"], f["message"]) for f in report["findings"]
    }
    return found, len(report["failures"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds the sources")
    parser.add_argument("-p", dest="build", type=Path, required=True)
    parser.add_argument("--defect", choices=DEFECTS, action="append")
    parser.add_argument("--count", type=int, default=20, help="of each defect")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mpilint", default="mpilint")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        copy = Copy(
            arguments.root.resolve(),
            arguments.build / "compile_commands.json",
            Path(name).resolve(),
            arguments.mpilint,
        )
        known, failures = check(copy)
        calls = copy.calls()
        random.Random(arguments.seed).shuffle(calls)
        for defect in arguments.defect or DEFECTS:
            planted = noticed = 0
            for call in calls:
                if planted == arguments.count or not (new := DEFECTS[defect](call)):
                    continue
                with copy.replacing(call, new) as changed:
                    if not changed:
                        continue
                    found, failed = check(copy)
                planted += failed <= failures
                noticed += failed <= failures and not found <= known
                if failed <= failures and found <= known:
                    line = call.file.read_bytes().count(b"\n", 0, call.begin) + 1
                    place = call.file.relative_to(copy.root)
                    print(f"{place}:{line}: missed: {defect}", flush=True)
            print(f"{defect}: {noticed} of {planted} noticed", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
