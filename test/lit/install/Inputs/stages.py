"""stages.py ROOT: names each include of a folder that the stage does not depend on."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
stage_of: dict[Path, str] = {}
needs: dict[str, list[str]] = {}
for listing in sorted(root.glob("[cdr]*/**/CMakeLists.txt")):
    for call in re.findall(r"mpilint_stage\(([^)]*)\)", listing.read_text()):
        head, _, depends = call.partition("DEPENDS")
        name = head.split()[0]
        needs[name] = depends.split()
        for folder in head.partition("DIRS")[2].split() or ["."]:
            stage_of[listing.parent / folder] = name


def reached_from(name: str) -> set[str]:
    return {name}.union(*(reached_from(each) for each in needs.get(name, [])))


for folder, name in stage_of.items():
    for source in sorted([*folder.glob("*.cpp"), *folder.glob("*.h")]):
        for header in re.findall(r'#include "(.*\.h)"', source.read_text()):
            used = root / header
            if used.exists() and stage_of.get(used.parent) not in reached_from(name):
                print(f"{source.relative_to(root)} may not include {header}")
