"""Makes small random MPI programs that create and release handles.

No program misuses a handle on any input, but a release may be left out. What
leaks is not recorded here: judge.py finds that out by running the program.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

SWITCHES = 4
PASS_COUNTS = (0, 1, 3, 12)
DEFECT_RATE = 0.13


@dataclass(frozen=True)
class Kind:
    """Statements about a handle, in which @ stands for its variable."""

    type: str
    null: str
    create: str
    use: str
    release: str


RECEIVE = "(inbox_$, 0, MPI_INT, 0, 7, MPI_COMM_SELF, &@);"
KINDS = (
    Kind(
        "MPI_Datatype",
        "MPI_DATATYPE_NULL",
        "MPI_Type_contiguous(2, MPI_INT, &@); MPI_Type_commit(&@);",
        "MPI_Bcast(inbox_$, 1, @, 0, MPI_COMM_SELF);",
        "MPI_Type_free(&@);",
    ),
    Kind(
        "MPI_Datatype",
        "MPI_DATATYPE_NULL",
        "MPI_Type_vector(2, 1, 2, MPI_INT, &@);",
        "MPI_Type_size(@, inbox_$);",
        "MPI_Type_free(&@);",
    ),
    Kind(
        "MPI_Comm",
        "MPI_COMM_NULL",
        "MPI_Comm_dup(MPI_COMM_SELF, &@);",
        "MPI_Barrier(@);",
        "MPI_Comm_free(&@);",
    ),
    Kind(
        "MPI_Comm",
        "MPI_COMM_NULL",
        "MPI_Comm_split(MPI_COMM_SELF, 0, 0, &@);",
        "MPI_Comm_size(@, inbox_$);",
        "MPI_Comm_free(&@);",
    ),
    Kind(
        "MPI_Group",
        "MPI_GROUP_NULL",
        "MPI_Group_incl(everyone_$, 1, first_$, &@);",
        "MPI_Group_size(@, inbox_$);",
        "MPI_Group_free(&@);",
    ),
    Kind(
        "MPI_Info",
        "MPI_INFO_NULL",
        "MPI_Info_create(&@);",
        "MPI_Info_get_nkeys(@, inbox_$);",
        "MPI_Info_free(&@);",
    ),
    Kind(
        "MPI_Op",
        "MPI_OP_NULL",
        "MPI_Op_create(combine_$, 1, &@);",
        "MPI_Op_commutative(@, inbox_$);",
        "MPI_Op_free(&@);",
    ),
    Kind(
        "MPI_Errhandler",
        "MPI_ERRHANDLER_NULL",
        "MPI_Comm_create_errhandler(complain_$, &@);",
        "",
        "MPI_Errhandler_free(&@);",
    ),
    Kind(
        "int",
        "MPI_KEYVAL_INVALID",
        "MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &@, NULL);",
        "",
        "MPI_Comm_free_keyval(&@);",
    ),
    Kind(
        "void *",
        "NULL",
        "MPI_Alloc_mem(16, MPI_INFO_NULL, &@);",
        "MPI_Bcast(@, 1, MPI_INT, 0, MPI_COMM_SELF);",
        "MPI_Free_mem(@); @ = NULL;",
    ),
    Kind(
        "MPI_Request",
        "MPI_REQUEST_NULL",
        "MPI_Irecv" + RECEIVE,
        "",
        "MPI_Cancel(&@); MPI_Wait(&@, MPI_STATUS_IGNORE);",
    ),
    Kind(
        "MPI_Request",
        "MPI_REQUEST_NULL",
        "MPI_Recv_init" + RECEIVE,
        "",
        "MPI_Request_free(&@);",
    ),
)

HEADER = """\
#ifndef SUPPORT_$
#define SUPPORT_$
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#define REQUIRE_$(ok) do { if (!(ok)) return -1; } while (0)
struct input_$ { int on[4]; int mask; double level; };
extern int inbox_$[4], first_$[1], verbose_$, total_$;
extern MPI_Group everyone_$;
void combine_$(void *in, void *out, int *count, MPI_Datatype *type);
void complain_$(MPI_Comm *comm, int *code, ...);
int is_on_$(const struct input_$ *in, int which);
void work_$(struct input_$ *in);
"""

SUPPORT = """\
int inbox_$[4], first_$[1], verbose_$, total_$;
MPI_Group everyone_$;
void combine_$(void *in, void *out, int *count, MPI_Datatype *type) {}
void complain_$(MPI_Comm *comm, int *code, ...) {}
int is_on_$(const struct input_$ *in, int which) { return in->on[which]; }
void work_$(struct input_$ *in) { total_$ += in->on[0]; }
"""

MAIN = """\
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int mask = atoi(argv[1]), n = atoi(argv[2]), result = 0;
  struct input_$ in = {{mask & 1, mask & 2, mask & 4, mask & 8}, mask, mask & 4};
  verbose_$ = mask & 8;
  total_$ = 0;
  MPI_Comm_group(MPI_COMM_SELF, &everyone_$);
@
  MPI_Group_free(&everyone_$);
  printf("result %d %d\\n", result, total_$);
  MPI_Finalize();
  return 0;
}
"""

Lines = list[str]


@dataclass
class Program:
    """Run as `program MASK PASSES`. A comment /*site N*/ precedes each creation."""

    seed: int
    files: dict[str, str]

    def write(self, folder: Path) -> list[Path]:
        """Writes every file, and returns those to compile."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_text(text)
        return [folder / name for name in self.files if name.endswith(".c")]


@dataclass
class Scope:
    """What the code at one point has to do before it leaves."""

    cleanups: list[Lines] = field(default_factory=list)
    uses: Lines = field(default_factory=list)
    counter: str = ""
    outside_loop: int = 0
    depth: int = 0
    loops: int = 0

    def inner(self, cleanup: Lines | None = None, use: str = "") -> "Scope":
        return Scope(
            self.cleanups + ([cleanup] if cleanup else []),
            self.uses + ([use] if use else []),
            self.counter,
            self.outside_loop,
            self.depth + 1,
            self.loops,
        )


def braced(head: str, body: Lines) -> Lines:
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in body), "}"]


class Generator:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = random.Random(seed)
        self.count = 0
        self.header: Lines = []
        self.other_file: Lines = []
        self.this_file: Lines = []
        # A switch has one spelling: no analysis could relate two of them.
        spellings = (
            ("a", "in->on[0]"),
            ("is_on_$(in, 1)", "(in->mask & 2)"),
            ("(in->level > 0.5)", "in->on[2]"),
            ("verbose_$", "is_on_$(in, 3)"),
        )
        self.switches = [self.random.choice(options) for options in spellings]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def condition(self) -> str:
        return self.random.choice(("", "", "!")) + self.random.choice(self.switches)

    def helper(self, result: str, parameters: str, body: Lines) -> str:
        """Defines a function in this file, the other one or the header."""
        name = self.name("helper") + "_$"
        head = f"{result} {name}({parameters})"
        place = self.random.randrange(3)
        if place == 0:
            self.this_file += braced(f"static {head}", body)
        elif place == 1:
            self.header += braced(f"static inline {head}", body)
        else:
            self.header.append(f"{head};")
            self.other_file += braced(head, body)
        return name

    def create(self, kind: Kind, variable: str) -> Lines:
        mark = f"/*site {self.name('')}*/ "
        style = self.random.randrange(6)
        if style == 0:
            body = [kind.create.replace("@", "out[0]")]
            return [
                f"{mark}{self.helper('void', f'{kind.type} *out', body)}(&{variable});"
            ]
        if style == 1:
            body = [
                f"{kind.type} made;",
                kind.create.replace("@", "made"),
                "return made;",
            ]
            return [f"{mark}{variable} = {self.helper(kind.type, 'void', body)}();"]
        return [mark + kind.create.replace("@", variable)]

    def release(self, kind: Kind, variable: str) -> Lines:
        style = self.random.randrange(7)
        if style == 0:
            body = [kind.release.replace("@", "handle[0]")]
            return [
                f"{self.helper('void', f'{kind.type} *handle', body)}(&{variable});"
            ]
        if style == 1:
            body = [
                f"{kind.type} copy = {variable};",
                kind.release.replace("@", "copy"),
            ]
            return braced("", [*body, f"{variable} = {kind.null};"])
        return [kind.release.replace("@", variable)]

    def use(self, kind: Kind, variable: str) -> str:
        if kind.use and self.chance(0.25):
            body = [kind.use.replace("@", "handle")]
            return f"{self.helper('void', f'{kind.type} handle', body)}({variable});"
        return kind.use.replace("@", variable)

    def home(self, kind: Kind) -> tuple[Lines, str, Lines]:
        """A declaration, the variable, and what disposes of its storage."""
        name = self.name("h")
        style = self.random.randrange(8)
        if style == 0:
            self.this_file.append(f"static {kind.type} {name}_$;")
            return [], f"{name}_$", []
        if style > 2:
            return [f"{kind.type} {name};"], name, []
        record = f"struct {name}_$"
        self.header.append(f"{record} {{ int size; {kind.type} handle; }};")
        if style == 1:
            return [f"{record} {name};"], f"{name}.handle", []
        allocation = f"{record} *{name} = malloc(sizeof *{name});"
        return [allocation], f"{name}->handle", [f"free({name});"]

    def perhaps(self, release: Lines) -> Lines:
        """The release, unless it is forgotten always or sometimes."""
        if not self.chance(DEFECT_RATE):
            return release
        return braced(f"if ({self.condition()})", release) if self.chance(0.6) else []

    def single(self, scope: Scope) -> Lines:
        kind = self.random.choice(KINDS)
        start, variable, dispose = self.home(kind)
        create, release = self.create(kind, variable), self.release(kind, variable)
        use, guard = self.use(kind, variable), self.condition()
        style = self.random.choice(
            ("plain", "plain", "same", "null", "flag", "replaced")
        )
        if style == "plain":
            start += create
            if self.chance(0.2):
                start += self.perhaps(release) + self.create(kind, variable)
            test = ""
        elif style == "same":
            start += braced(f"if ({guard})", create)
            test = guard
        elif style == "flag":
            test = self.name("owns")
            start += [
                f"int {test} = 0;",
                *braced(f"if ({guard})", [*create, f"{test} = 1;"]),
            ]
        else:
            test = f"{variable} != {kind.null}"
            start.append(f"{variable} = {kind.null};")
            if style == "null":
                start += braced(f"if ({guard})", create)
            else:
                again = self.perhaps(braced(f"if ({test})", release)) + create
                start += braced(self.loop_head(scope)[0], again)
        if test:
            release = braced(f"if ({test})", release)
            use = use and f"if ({test}) {use}"
        body = self.block(scope.inner(release + dispose, use))
        return braced("", start + body + self.perhaps(release) + dispose)

    def array(self, scope: Scope) -> Lines:
        kind, name = self.random.choice(KINDS), self.name("all")
        size = self.random.choice(
            ("2", "5", "n") if scope.loops else ("2", "5", "20", "n")
        )
        if size == "n" or self.chance(0.3):
            start = [f"{kind.type} *{name} = malloc(({size} + 1) * sizeof *{name});"]
            dispose = [f"free({name});"]
        else:
            start, dispose = [f"{kind.type} {name}[{size}];"], []
        start += braced(
            f"for (int k = 0; k < {size}; k++)", self.create(kind, f"{name}[k]")
        )
        head = self.random.choice(
            (
                f"for (int k = 0; k < {size}; k++)",
                f"for (int k = {size} - 1; k >= 0; k--)",
            )
        )
        if self.chance(DEFECT_RATE / 3):
            head = f"for (int k = 1; k < {size}; k++)"
        release = braced(head, self.release(kind, f"{name}[k]"))
        body = self.block(scope.inner(release + dispose))
        return braced("", start + body + self.perhaps(release) + dispose)

    def loop_head(self, scope: Scope) -> tuple[str, str]:
        counter = self.name("i")
        bound = self.random.choice(("2", "3") if scope.loops else ("2", "3", "15", "n"))
        return f"for (int {counter} = 0; {counter} < {bound}; {counter}++)", counter

    def loop(self, scope: Scope) -> Lines:
        if scope.loops == 2:
            return self.noise(scope)
        inner = scope.inner()
        head, inner.counter = self.loop_head(scope)
        inner.outside_loop, inner.loops = len(scope.cleanups), scope.loops + 1
        return braced(head, self.block(inner))

    def branch(self, scope: Scope) -> Lines:
        lines = braced(f"if ({self.condition()})", self.block(scope.inner()))
        return lines + (
            braced("else", self.block(scope.inner())) if self.chance(0.3) else []
        )

    def leave(self, scope: Scope) -> Lines:
        test = self.condition()
        if self.chance(DEFECT_RATE / 2):
            return [f"REQUIRE_$({test});"]
        how, due = "return 1;", scope.cleanups
        if scope.counter and self.chance(0.6):
            how, due = (
                self.random.choice(("break;", "continue;")),
                due[scope.outside_loop :],
            )
        if scope.counter and self.chance(0.4):
            test = f"{scope.counter} == {self.random.choice((0, 1, 9))}"
        kept = [cleanup for cleanup in reversed(due) if not self.chance(DEFECT_RATE)]
        return braced(
            f"if ({test})", [line for lines in kept for line in lines] + [how]
        )

    def noise(self, scope: Scope) -> Lines:
        options = [
            "work_$(in);",
            "for (int k = 0; k < 1000; k++) total_$ += k % 3;",
            "if (n < 0) MPI_Abort(MPI_COMM_WORLD, 1);",
            "if (n > 99) exit(1);",
        ]
        return [self.random.choice(options + scope.uses * 3)]

    def block(self, scope: Scope) -> Lines:
        makers: list[Callable[[Scope], Lines]] = [self.noise, self.noise, self.leave]
        if scope.depth < 3:
            makers += [self.single, self.single, self.array, self.loop, self.branch]
        count = self.random.randint(1, 3 if scope.depth < 2 else 2)
        return [
            line for _ in range(count) for line in self.random.choice(makers)(scope)
        ]

    def program(self) -> Program:
        functions, calls = [], []
        for _ in range(self.random.randint(1, 2)):
            name = self.name("step") + "_$"
            body = self.random.choice((self.single, self.single, self.loop))(Scope())
            functions += braced(
                f"static int {name}(struct input_$ *in, int a, int n)",
                [*body, "return 0;"],
            )
            repeat = "for (int i = 0; i < 2; i++) " if self.chance(0.3) else ""
            calls.append(f"  {repeat}result += {name}(&in, mask & 1, n);")
        include = '#include "support.h"'
        files = {
            "support.h": [HEADER, *self.header, "#endif\n"],
            "support.c": [include, SUPPORT, *self.other_file, ""],
            "main.c": [
                include,
                *self.this_file,
                *functions,
                MAIN.replace("@", "\n".join(calls)),
            ],
        }
        # The seed in every name lets many programs share one executable.
        texts = {
            name: "\n".join(text).replace("$", str(self.seed))
            for name, text in files.items()
        }
        return Program(self.seed, texts)


def generate(seed: int) -> Program:
    return Generator(seed).program()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    generate(arguments.seed).write(arguments.folder)
