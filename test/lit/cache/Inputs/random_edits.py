"""Edits a project at random, and holds that cached and cold runs print the same."""

import argparse
import random
import subprocess
from pathlib import Path

FILES = 4
MAKES = 3 * ["MPI_Type_dup(MPI_INT, t);"] + ["*t = MPI_INT;", "make{next}(t);"]
DROPS = 2 * ["MPI_Type_free(t);", "(void)t;"] + ["drop{next}(t);", "unknown(t);"]
COMMENTS = 5 * [""] + ["// NOLINT"]
MIDDLES = ["", "if (n) return;", "if (n > LIMIT) return;", "if (n) drop{any}(&t);"]
HEADERS = ["#define LIMIT 3", "#define LIMIT n", "#define LIMIT 3 // edited"]
CONFIGS = [
    "Checks: mpilint-*",
    "Checks: -mpilint-use-after-free",
    "CheckOptions: {mpilint.Borrows: unknown}",
    "CheckOptions: {mpilint.ExcludePaths: f1.c}",
]


def source(index: int, chance: random.Random) -> str:
    def pick(choices: list[str]) -> str:
        return chance.choice(choices).format(
            next=(index + 1) % FILES, any=chance.randrange(FILES)
        )

    return "\n" * chance.randrange(3) + (
        '#include "api.h"\n'
        f"void make{index}(MPI_Datatype *t) {{ {pick(MAKES)} }}\n"
        f"void drop{index}(MPI_Datatype *t) {{ {pick(DROPS)} }}\n"
        f"void use{index}(int n) {{\n"
        "  MPI_Datatype t;\n"
        f"  make{chance.randrange(FILES)}(&t); {pick(COMMENTS)}\n"
        f"  {pick(MIDDLES)}\n"
        f"  drop{chance.randrange(FILES)}(&t);\n"
        "}\n"
    )


def header(chance: random.Random) -> str:
    names = ["unknown"] + [
        f"{verb}{i}" for verb in ("make", "drop") for i in range(FILES)
    ]
    declarations = "".join(f"void {name}(MPI_Datatype *);\n" for name in names)
    return f"#include <mpi.h>\n{chance.choice(HEADERS)}\n{declarations}"


def edit(chance: random.Random) -> None:
    index = chance.randrange(FILES)
    match chance.randrange(9):
        case 0:
            Path("include/api.h").write_text(header(chance))
        case 1 if Path("api.h").exists():
            Path("api.h").unlink()
        case 1:
            Path("api.h").write_text(header(chance))
        case 2:
            Path(".clang-tidy").write_text(chance.choice(CONFIGS))
        case 3 if Path("broken.c").exists():
            Path("broken.c").unlink()
        case 3:
            Path("broken.c").write_text("#error\n")
        case _:
            Path(f"f{index}.c").write_text(source(index, chance))


def check(option: str, flags: list[str]) -> tuple[int, str]:
    command = ["mpilint", "check", option, ".", "--", "-Iinclude", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--edits", type=int, required=True)
    parser.add_argument("flags", nargs="*")
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    Path("include").mkdir()
    Path("include/api.h").write_text(header(chance))
    for index in range(FILES):
        Path(f"f{index}.c").write_text(source(index, chance))

    outputs = set()
    for number in range(arguments.edits):
        edit(chance)
        cached = check("--cache-dir=.cache", arguments.flags)
        cold = check("--no-cache", arguments.flags)
        assert cached == cold, f"after edit {number}:\n{cached[1]}\n---\n{cold[1]}"
        outputs.add(cold[1])
    assert sum("warning:" in each for each in outputs) >= 3, (
        "the edits change too little"
    )


main()
