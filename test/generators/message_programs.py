"""Seeded random programs that exchange messages, some with a planted fault.

A program is a few phases, each a common pattern on its own tags. Every send
and receive carries a /*site N*/ mark. Nothing here says which sites are left
unmatched: judge_messages.py learns that by running the program.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

PRELUDE = """\
#include <mpi.h>
#include <stdlib.h>
/* The same number, which no analysis of integers can follow. */
static inline int opaque(int n) { double half = n / 2.0; return (int)(half * 2); }
static inline void put(int *v, int to, int tag, MPI_Comm c) {
  MPI_Send(v, 1, MPI_INT, to, tag, c);
}
static inline void get(int *v, int from, int tag, MPI_Comm c) {
  MPI_Recv(v, 1, MPI_INT, from, tag, c, MPI_STATUS_IGNORE);
}
struct link { MPI_Comm comm; int tag; };
"""


@dataclass
class Program:
    seed: int
    body: str
    # The numbers of ranks that it is written for.
    sizes: tuple[int, ...]
    planted: bool

    def text(self) -> str:
        return (
            f"{PRELUDE}int main(int argc, char **argv) {{\nMPI_Init(&argc, &argv);\n"
            f"{self.body}MPI_Finalize();\nreturn 0;\n}}\n"
        )


class Phase:
    """One pattern. Its code sees the communicator c, and its rank and size."""

    def __init__(self, dice: random.Random, number: int, faulty: bool) -> None:
        self.dice = dice
        self.faulty = faulty
        self.sites = 100 * number
        self.tag = 10 * number
        self.lines: list[str] = []

    def add(self, *lines: str) -> None:
        self.lines += lines

    def mark(self) -> str:
        self.sites += 1
        return f"/*site {self.sites}*/"

    def fault(self, *kinds: str) -> str:
        return self.dice.choice(kinds) if self.faulty else ""

    def spell_tag(self, offset: int) -> str:
        return self.dice.choice([str(self.tag + offset), f"link.tag + {offset}"])

    def send(self, to: str, offset: int = 0, comm: str = "c") -> str:
        envelope = f"{to}, {self.spell_tag(offset)}, {comm}"
        call = f"(&v, 1, MPI_INT, {envelope}"
        wait = "MPI_Wait(&q, MPI_STATUS_IGNORE);"
        form = self.dice.choice(
            [
                f"MPI_Send{call});",
                f"put(&v, {envelope});",
                f"MPI_Isend{call}, &q); {wait}",
                f"MPI_Send_init{call}, &q); MPI_Start(&q); {wait} MPI_Request_free(&q);",
            ]
        )
        return f"{{ {self.mark()} {form} }}"

    def receive(self, source: str, offset: int = 0) -> str:
        comm = self.dice.choice(["c", "link.comm"])
        envelope = f"{source}, {self.spell_tag(offset)}, {comm}"
        call = f"(&w, 1, MPI_INT, {envelope}"
        form = self.dice.choice(
            [
                f"MPI_Recv{call}, &status);",
                f"get(&w, {envelope});",
                f"MPI_Irecv{call}, &q); MPI_Wait(&q, &status);",
            ]
        )
        return f"{{ {self.mark()} {form} }}"

    def gather(self) -> None:
        fault = self.fault("late", "early", "tag", "comm", "twice")
        first = 2 if fault == "late" else 1
        end = "size - 1" if fault == "early" else "size"
        source = self.dice.choice(["i", "MPI_ANY_SOURCE"])
        comm = "other" if fault == "comm" else "c"
        self.add(f"if (rank == 0) for (int i = {first}; i < {end}; i++)")
        self.add(self.receive(source), "else {")
        self.add(self.send("0", int(fault == "tag"), comm))
        self.add(self.send("0") if fault == "twice" else "", "}")

    def scatter(self) -> None:
        fault = self.fault("self", "early", "deaf")
        first = 0 if fault == "self" else 1
        end = "size - 1" if fault == "early" else "size"
        self.add(f"if (rank == 0) for (int i = {first}; i < {end}; i++)")
        self.add(self.send("i"))
        self.add("else if (rank != 1)" if fault == "deaf" else "else")
        self.add(self.receive("0"))

    def ring(self) -> None:
        fault = self.fault("direction", "chain", "tag")
        self.add("int right = (rank + 1) % size, left = (rank + size - 1) % size;")
        self.add(f"for (int step = 0; step < {self.dice.choice([1, 3])}; step++) {{")
        self.add(self.send("right"), "if (rank > 0)" if fault == "chain" else "")
        source = "right" if fault == "direction" else "left"
        self.add(self.receive(source, int(fault == "tag")), "}")

    def chain(self) -> None:
        fault = self.fault("wraps", "short")
        last = "0" if fault == "wraps" else "MPI_PROC_NULL"
        self.add(f"int next = rank + 1 < size ? rank + 1 : {last};")
        self.add(f"if (rank > {int(fault == 'short')})", self.receive("rank - 1"))
        self.add(self.send("next"))

    def stream(self) -> None:
        fault = self.fault("fewer", "more", "rank")
        count = self.dice.choice([2, 5, 17, 40, 40, 1500])
        origin = self.dice.choice(["literal", "opaque", "broadcast", "message"])
        self.add(f"int n = {count};" if origin == "literal" else "int n = 0;")
        if origin == "opaque":
            self.add(f"n = opaque({count});")
        elif origin != "literal":
            self.add(f"if (rank == 0) n = opaque({count});")
        if origin == "broadcast":
            self.add("MPI_Bcast(&n, 1, MPI_INT, 0, MPI_COMM_WORLD);")
            self.add("if (n == 0) n = opaque(0);" if self.dice.random() < 0.2 else "")
        if origin == "message":
            self.add("v = n;", "if (rank == 0)", self.send("1", 1), "n = v;")
            self.add("if (rank == 1) {", self.receive("0", 1), "n = w; }")
        taken = {"fewer": "n - 1", "more": "n + 1"}.get(fault, "n")
        taker = "size - 1 && size > 2" if fault == "rank" else "1"
        self.add("if (rank == 0) for (int i = 0; i < n; i++)", self.send("1"))
        self.add(f"if (rank == {taker}) for (int i = {taken}; i > 0; i--)")
        self.add(self.receive("0"))

    def farm(self) -> None:
        fault = self.fault("stop", "reply")
        tasks = self.dice.choice(["7", "2 * size", "opaque(5)"])
        ready, work, stop = self.tag, self.tag + 1, self.tag + 2
        self.add(f"int tasks = {tasks}, workers = size - 1;", "if (rank == 0) {")
        self.add("while (workers > 0) {")
        self.add(
            f"{self.mark()} MPI_Recv(&w, 1, MPI_INT, MPI_ANY_SOURCE, {ready}, c, &status);"
        )
        self.add("int asker = status.MPI_SOURCE;", "if (tasks-- > 0)")
        self.add(
            self.send("asker", 1), "else {", self.send("asker", 2), "workers--; } }"
        )
        if fault == "stop":
            self.add("for (int i = 1; i < size; i++)", self.send("i", 2))
        self.add("} else {", "do {", self.send("0"))
        self.add(f"{self.mark()} MPI_Recv(&w, 1, MPI_INT, 0, MPI_ANY_TAG, c, &status);")
        self.add(f"}} while (status.MPI_TAG == {work} && status.MPI_TAG != {stop});")
        self.add(self.send("0", 3) if fault == "reply" else "", "}")

    def tree(self) -> None:
        fault = self.fault("bound", "tag")
        bound = "size - 1" if fault == "bound" else "size"
        self.add("for (int step = 1; step < size; step *= 2) {", "if (rank & step) {")
        self.add(self.send("rank - step"), "break; }", f"if (rank + step < {bound})")
        self.add(self.receive("rank + step", int(fault == "tag")), "}")

    def grid(self) -> None:
        fault = self.fault("direction", "missing")
        self.add(f"int wraps = {self.dice.randrange(2)}, low, high; MPI_Comm line;")
        self.add("MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &wraps, 0, &line);")
        self.add("MPI_Cart_shift(line, 0, 1, &low, &high);", "c = link.comm = line;")
        self.add(self.send("high"), self.send("low", 1))
        self.add(self.receive("high" if fault == "direction" else "low"))
        self.add("" if fault == "missing" else self.receive("high", 1))
        self.add("MPI_Comm_free(&line);")

    def token(self) -> None:
        laps = self.dice.choice(["3", "opaque(2)"])
        self.add(f"int laps = {laps}, holding = rank == 0;", "w = 0;", "for (;;) {")
        self.add("if (!holding)", self.receive("(rank + size - 1) % size"))
        self.add("holding = 0;", "v = w + (rank == 0);")
        self.add("" if self.faulty else "if (v == laps && rank == size - 1) break;")
        self.add(self.send("(rank + 1) % size"), "if (v == laps) break;", "}")

    def pairs(self) -> None:
        """Needs an even number of ranks."""
        self.add("if (rank % 2 == 0)", self.send("(rank + 1) % size"))
        self.add("else if (rank > 1)" if self.faulty else "else")
        self.add(self.receive("rank - 1"))

    def duet(self) -> None:
        """Needs two ranks, and does not say so."""
        self.add("if (rank == 0) {", self.receive("1"), self.send("1", 1), "} else {")
        self.add(self.send("0"), "" if self.faulty else self.receive("0", 1), "}")


ANY_SIZE: list[Callable[[Phase], None]] = [
    Phase.gather,
    Phase.scatter,
    Phase.ring,
    Phase.chain,
    Phase.stream,
    Phase.farm,
    Phase.tree,
    Phase.grid,
    Phase.token,
]
WITHIN_HALVES = (Phase.gather, Phase.scatter, Phase.ring, Phase.chain, Phase.tree)


def wrap(phase: Phase, pattern: Callable[[Phase], None]) -> str:
    """Runs a pattern on a communicator of some kind."""
    makers = ["MPI_Comm_dup(MPI_COMM_WORLD, &c);"]
    # A wildcard tag must not take the messages of other phases.
    if pattern is not Phase.farm:
        makers += ["", ""]
    if pattern not in (Phase.stream, Phase.grid):
        makers.append("MPI_Comm_split(MPI_COMM_WORLD, 0, -me, &c);")
    if pattern in WITHIN_HALVES:
        makers.append("MPI_Comm_split(MPI_COMM_WORLD, me % 2, me, &c);")
    maker = phase.dice.choice(makers)
    phase.add("{", "MPI_Comm c = MPI_COMM_WORLD; MPI_Request q; MPI_Status status;")
    phase.add(maker, "MPI_Comm own = c; int rank, size, v = 0, w = 0;")
    phase.add("MPI_Comm_rank(c, &rank); MPI_Comm_size(c, &size);")
    phase.add(f"struct link link = {{c, {phase.tag}}};")
    pattern(phase)
    phase.add("MPI_Comm_free(&own);" if maker else "", "}")
    return "".join(f"{line}\n" for line in phase.lines if line)


def generate(seed: int) -> Program:
    dice = random.Random(seed)
    patterns = dice.choices(ANY_SIZE, k=dice.randint(1, 3))
    sizes: tuple[int, ...] = (3, 4, 5)
    if (kind := dice.random()) < 0.08:
        patterns, sizes = [Phase.duet], (2,)
    elif kind < 0.16:
        patterns, sizes = [*patterns[1:], Phase.pairs], (4, 6)
    faulty = dice.randrange(len(patterns)) if dice.random() < 0.5 else None
    body = "int me; MPI_Comm other;\nMPI_Comm_rank(MPI_COMM_WORLD, &me);\n"
    body += "MPI_Comm_dup(MPI_COMM_WORLD, &other);\n"
    for index, pattern in enumerate(patterns):
        body += wrap(Phase(dice, index + 1, index == faulty), pattern)
    return Program(seed, body + "MPI_Comm_free(&other);\n", sizes, faulty is not None)
