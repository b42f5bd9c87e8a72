"""browse.py PAGE STEP...: opens a report in headless Chromium, and prints what it
shows at first and after each step. A step is a key's name, or CONTROL=VALUE.
"""

import html
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPT = """
const log = [];
function look(step) {
  const text = (id) => document.getElementById(id).innerText;
  log.push(`== ${step}`, `focus: ${document.activeElement.id}`, text("summary"),
           `count: ${document.getElementById("count").value}`,
           `rows: ${document.querySelectorAll(".row").length}`,
           `arrows: ${document.querySelectorAll("line.fails").length}`,
           `injected: ${document.querySelectorAll("img").length}`, text("detail"));
}
look("open");
for (const step of STEPS) {
  const [id, value] = step.split("=");
  if (value === undefined) {
    const press = new KeyboardEvent("keydown", { key: step, bubbles: true });
    document.activeElement.dispatchEvent(press);
  } else {
    document.getElementById(id).value = value;
    document.getElementById(id).dispatchEvent(new Event("input", { bubbles: true }));
  }
  look(step);
}
const shown = Object.assign(document.createElement("pre"), { id: "log" });
shown.textContent = log.join("\\n");
document.body.append(shown);
"""
OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def main() -> None:
    script = SCRIPT.replace("STEPS", json.dumps(sys.argv[2:]))
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "page.html")
        page.write_text(f"{Path(sys.argv[1]).read_text()}<script>{{{script}}}</script>")
        command = [
            "chromium",
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            *OFFLINE,
        ]
        command += ["--no-sandbox"] * (os.geteuid() == 0)
        command += [f"--user-data-dir={scratch}/profile", "--dump-dom", page.as_uri()]
        done = subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=120
        )
    log = re.search(r'<pre id="log">(.*)</pre>', done.stdout, re.DOTALL)
    if not log:
        sys.exit(f"the page's script did not finish:\n{done.stderr}")
    print(html.unescape(log[1]))


if __name__ == "__main__":
    main()
