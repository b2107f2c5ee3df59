"""The `rowsolver` command. Until the command line is loaded, Ctrl-C has nothing to save."""

import os
import signal
import sys


def main() -> None:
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
