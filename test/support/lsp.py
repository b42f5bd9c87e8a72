"""As much of a language client as it takes to edit one file in clangd."""

import json
import subprocess
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# In seconds. A server that hangs is killed, so that its test ends.
LONGEST_SESSION = 300


class Document:
    """A file that is open in a server of its own. Edits are never saved."""

    def __init__(self, server: Sequence[str], path: Path) -> None:
        self.server = subprocess.Popen(
            [*server, "--log=error", "--background-index=false"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.watchdog = threading.Timer(LONGEST_SESSION, self.server.kill)
        self.watchdog.daemon = True
        self.watchdog.start()
        self.uri = path.absolute().as_uri()
        # An editor decodes the file and hides its byte order mark.
        self.text = path.read_bytes().decode("utf-8-sig", "replace")
        self.version = 0
        self.requests = 0
        self.diagnostics: list[Json] = []
        abilities = {
            "publishDiagnostics": {"relatedInformation": True},
            "codeAction": {"codeActionLiteralSupport": {}},
        }
        self.request(
            "initialize",
            {
                "capabilities": {
                    "textDocument": abilities,
                    "offsetEncoding": ["utf-32"],
                },
                "rootUri": path.absolute().parent.as_uri(),
            },
        )

    def open(self) -> None:
        item = {"uri": self.uri, "languageId": "", "version": 0, "text": self.text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": item}})
        self.await_diagnostics()

    def change(self, text: str) -> None:
        self.text = text
        self.version += 1
        change = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"text": text}],
            "wantDiagnostics": True,
        }
        self.send({"method": "textDocument/didChange", "params": change})
        self.await_diagnostics()

    def findings(self) -> list[Json]:
        ours = [d for d in self.diagnostics if str(d.get("code")).startswith("mpilint")]
        return sorted(ours, key=lambda each: self.offset(each["range"]["start"]))

    def apply_quick_fix(self, diagnostic: Json) -> None:
        actions = self.request(
            "textDocument/codeAction",
            {
                "textDocument": {"uri": self.uri},
                "range": diagnostic["range"],
                "context": {"diagnostics": [diagnostic], "only": ["quickfix"]},
            },
        )
        edits = [
            (
                self.offset(e["range"]["start"]),
                self.offset(e["range"]["end"]),
                e["newText"],
            )
            for e in actions[0]["edit"]["changes"][self.uri]
        ]
        text = self.text
        for start, end, replacement in sorted(edits, reverse=True):
            text = text[:start] + replacement + text[end:]
        self.change(text)

    def close(self) -> None:
        self.request("shutdown", None)
        self.send({"method": "exit"})
        self.server.communicate()
        self.watchdog.cancel()
        if self.server.returncode:
            raise ChildProcessError(f"the server exited with {self.server.returncode}")

    def offset(self, position: Json) -> int:
        lines = self.text.split("\n")[: position["line"]]
        return sum(len(line) + 1 for line in lines) + int(position["character"])

    def await_diagnostics(self) -> None:
        message = self.receive(
            lambda m: (
                m.get("method") == "textDocument/publishDiagnostics"
                and m["params"].get("version") == self.version
            )
        )
        self.diagnostics = message["params"]["diagnostics"]

    def request(self, method: str, params: Json | None) -> Any:
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": params})
        return self.receive(lambda m: m.get("id") == self.requests)["result"]

    def send(self, message: Json) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, wanted: Callable[[Json], bool]) -> Json:
        assert self.server.stdout
        while header := self.server.stdout.readline():
            self.server.stdout.readline()
            message: Json = json.loads(self.server.stdout.read(int(header.split()[1])))
            if wanted(message):
                return message
        raise ChildProcessError(f"the server died with {self.server.wait()}")
