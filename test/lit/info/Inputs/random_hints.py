"""Checks unread-info-key on random programs, against an exact run of all their paths.

usage: random_hints.py SEED COUNT FILE.c FLAGS...
"""

import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

KEYS = ["cb_nodes", "cb_buffer_size"]
PLACES = 3
PRELUDE = """#include <mpi.h>
#include <stdlib.h>
struct box { int count; MPI_Info info; };
static MPI_File file;
static void put(MPI_Info info, const char *key) { MPI_Info_set(info, key, "1"); }
static void put_at(MPI_Info *at, const char *key) { put(*at, key); }
static void use(MPI_Info info) { MPI_File_set_info(file, info); }
static void use_box(struct box box) { use(box.info); }
static MPI_Info make(void) { MPI_Info info; MPI_Info_create(&info); return info; }
static void swap(MPI_Info *a, MPI_Info *b) { MPI_Info t = *a; *a = *b; *b = t; }"""

# For each place, the key and line of each hint that its info holds.
Hints = frozenset[tuple[str, int]]
State = tuple[Hints, ...]
Step = Callable[[set[State]], set[State]]


def changing(change: Callable[[list[Hints]], None]) -> Step:
    def apply(state: State) -> State:
        infos = list(state)
        change(infos)
        return tuple(infos)

    return lambda states: set(map(apply, states))


class Generator:
    """Writes each statement together with what it does to a set of states."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines = PRELUDE.split("\n")
        self.places: list[str] = []
        self.set_at: set[int] = set()
        self.read: set[int] = set()

    def write(self, *choices: str) -> int:
        self.lines.append(self.random.choice(choices))
        return len(self.lines)

    def simple(self, kind: str) -> Step:
        one, two = self.random.sample(range(PLACES), 2)
        a, b, key = self.places[one], self.places[two], self.random.choice(KEYS)
        line = self.write(
            *{
                "set": [
                    f'MPI_Info_set({a}, "{key}", "1");',
                    f'put({a}, "{key}");',
                    f'put_at(&{a}, "{key}");',
                ],
                "delete": [f'MPI_Info_delete({a}, "{key}");'],
                "use": [f"use({a});", f"use_box((struct box){{0, {a}}});"],
                "renew": [f"MPI_Info_free(&{a}); {a} = make();"],
                "dup": [f"MPI_Info_free(&{a}); MPI_Info_dup({b}, &{a});"],
                "swap": [f"swap(&{a}, &{b});"],
            }[kind]
        )
        if kind == "set":
            self.set_at.add(line)

        def change(infos: list[Hints]) -> None:
            others = frozenset(hint for hint in infos[one] if hint[0] != key)
            if kind == "use":
                self.read.update(at for _, at in infos[one])
            elif kind == "swap":
                infos[one], infos[two] = infos[two], infos[one]
            elif kind == "dup":
                infos[one] = infos[two]
            elif kind == "renew":
                infos[one] = frozenset()
            else:
                infos[one] = others | {(key, line)} if kind == "set" else others

        return changing(change)

    def statement(self, depth: int) -> Step:
        kinds = ["set"] * 5 + ["use"] * 3 + ["delete", "renew", "dup", "swap"]
        kind = self.random.choice(kinds + ["if", "while"] * (depth < 2))
        if kind not in ("if", "while"):
            return self.simple(kind)
        self.write(f"{kind} (rand()) {{")
        body = self.block(depth + 1, 3)
        if kind == "if":
            self.write("} else {")
            other = self.block(depth + 1, 2)
            self.write("}")
            return lambda states: body(states) | other(states)
        self.write("}")

        def repeat(states: set[State]) -> set[State]:
            new = states
            while new := body(new) - states:
                states = states | new
            return states

        return repeat

    def block(self, depth: int, longest: int) -> Step:
        count = self.random.randint(longest // 2, longest)
        steps = [self.statement(depth) for _ in range(count)]

        def run(states: set[State]) -> set[State]:
            for step in steps:
                states = step(states)
            return states

        return run

    def function(self, name: str) -> None:
        homes = ["local", "box.info", "heap->info", "row[0]", "row[1]"]
        self.places = self.random.sample(homes, PLACES)
        self.write(f"void {name}(void) {{ MPI_Info local, row[2];")
        self.write("struct box box, *heap = malloc(sizeof *heap);")
        self.write(" ".join(f"MPI_Info_create(&{each});" for each in self.places))
        self.block(0, 12)({(frozenset(),) * PLACES})
        self.write(" ".join(f"MPI_Info_free(&{each});" for each in self.places))
        self.write("free(heap); }")


def main() -> int:
    seed, count, path, *flags = sys.argv[1:]
    made = Generator(int(seed))
    for index in range(int(count)):
        made.function(f"case{index}")
    Path(path).write_text("\n".join(made.lines) + "\n")

    command = ["mpilint", "check", path, "--", *flags]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    pattern = r":(\d+):\d+: warning: .*unread-info-key"
    reported = set(map(int, re.findall(pattern, output.stdout)))
    unread = made.set_at - made.read
    print(f"{len(made.set_at)} keys, {len(unread)} unread, {len(reported)} reported")
    print("false warnings at lines:", sorted(reported - unread))
    # After a swap on one path, the analysis no longer knows which info is which.
    return 0 if reported <= unread and len(reported) >= 0.8 * len(unread) > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
