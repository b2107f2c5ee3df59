"""Where the `rowsolver` command starts. The command line itself is in cli/.

This file imports no library, so it can answer Ctrl-C and a broken installation from the start.
"""

import os
import signal
import sys


def main() -> None:
    """Load the command line and run it."""
    # While it loads there is nothing to save, so Ctrl-C ends the process at once.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    try:
        from rowsolver import cli

        cli.main()
    except ImportError as error:  # A library is missing, or is too old for another.
        cause = str(error).partition("\n")[0].rstrip(".")
        remedy = "run `pip install --force-reinstall .` in rowsolver's folder"
        print(f"Error: the installation is broken ({cause}): {remedy}.", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
