"""editor.py FILE [STEP...]: opens a file in mpilint-clangd, and prints its
diagnostics then and after each step.

  replace OLD NEW   replaces the text's first OLD
  fix N             applies the quick-fix of the Nth finding
  print             prints the text
  retype            types the text again a token at a time, then deletes each
                    token in turn; prints the findings that were seen
"""

import itertools
import re
import sys
from pathlib import Path

from lsp import Document, Json


def place(item: Json) -> str:
    start = item["range"]["start"]
    return f"{start['line'] + 1}:{start['character'] + 1}"


def show(step: str, document: Document) -> None:
    print(f"== {step}")
    for each in document.diagnostics:
        level = "error" if each["severity"] == 1 else "warning"
        print(f"{place(each)}: {level}: {each['message']} [{each.get('code')}]")
        for note in each.get("relatedInformation", []):
            print(f"{place(note['location'])}: note: {note['message']}")


def retype(document: Document) -> None:
    whole = document.text
    body = whole.index("\n", whole.rindex("#include"))
    tokens = [token.span() for token in re.compile(r"\w+|\S").finditer(whole, body)]
    drafts = [whole[:end] for _, end in tokens]
    drafts += [whole[:start] + whole[end:] for start, end in tokens]
    seen = set()
    # The server says nothing about a change that changes nothing.
    for draft, _ in itertools.groupby([*drafts, whole]):
        document.change(draft)
        seen |= {each["code"] for each in document.findings()}
    print(f"seen in {len(drafts)} drafts: {' '.join(sorted(seen))}")


def main() -> None:
    document = Document(["mpilint-clangd"], Path(sys.argv[1]))
    document.open()
    show("open", document)
    words = iter(sys.argv[2:])
    for step in words:
        if step == "print":
            print(document.text)
            continue
        if step == "replace":
            old, new = next(words), next(words)
            assert old in document.text, old
            document.change(document.text.replace(old, new, 1))
        elif step == "fix":
            document.apply_quick_fix(document.findings()[int(next(words)) - 1])
        elif step == "retype":
            retype(document)
        else:
            sys.exit(f"unknown step '{step}'")
        show(step, document)
    document.close()


if __name__ == "__main__":
    main()
