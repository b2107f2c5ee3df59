"""How code runs: compiling, vector instructions, and pools of threads and processes."""

LONG_CALL = "long call"  # names a thread that is not worth waiting for at exit
