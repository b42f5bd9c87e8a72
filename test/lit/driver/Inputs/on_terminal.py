"""Runs a command on a pseudo-terminal, and prints what the terminal received."""

import os
import pty
import sys

os.environ["TERM"] = "xterm"
pty.spawn(sys.argv[1:])
