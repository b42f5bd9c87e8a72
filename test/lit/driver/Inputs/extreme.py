"""Prints a C file of an extreme shape, which ends with one plain leak."""

import sys

CREATE = "MPI_Datatype t; MPI_Type_contiguous(2, MPI_INT, &t);"
FREE = "MPI_Type_free(&t);"


def function(body: str) -> str:
    return f"int extreme(int *v) {{\n{CREATE}\n{body}\n{FREE}\nreturn 0;\n}}\n"


def lines(count: int) -> str:
    return function("\n".join(f"v[{i % 7}] += {i};" for i in range(count)))


def branches(count: int) -> str:
    return function(
        "\n".join(
            f"if (v[{i}]) MPI_Bcast(v, 1, t, 0, MPI_COMM_SELF);" for i in range(count)
        )
    ).replace(CREATE, CREATE + "MPI_Type_commit(&t);")


def else_ifs(count: int) -> str:
    return function("\nelse ".join(f"if (*v == {i}) v[1] = {i};" for i in range(count)))


def operands(count: int) -> str:
    return function("*v = " + " +\n".join("v[1]" for _ in range(count)) + ";")


def calls(count: int) -> str:
    """A cycle of functions, all of which pass the handle on."""
    heads = [f"void f{i}(MPI_Datatype t, int n)" for i in range(count)]
    return (
        "".join(f"{head};\n" for head in heads)
        + "".join(
            f"{head} {{ if (n) f{(i + 1) % count}(t, n - 1); }}\n"
            for i, head in enumerate(heads)
        )
        + function("f0(t, *v);")
    )


SHAPES = {each.__name__: each for each in (lines, branches, else_ifs, operands, calls)}

print("#include <mpi.h>")
print(SHAPES[sys.argv[1]](int(sys.argv[2])))
print("void leaks(void) { MPI_Info plain; MPI_Info_create(&plain); }")
print("int main(void) { int v[9999] = {0}; MPI_Init(0, 0); extreme(v); leaks();")
print("  return MPI_Finalize(); }")
