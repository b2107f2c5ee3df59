"""The `rowsolver` command. Until the command line is loaded, Ctrl-C has nothing to save."""

import os
import signal


def main() -> None:
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    from rowsolver import cli

    cli.main()


if __name__ == "__main__":
    main()
