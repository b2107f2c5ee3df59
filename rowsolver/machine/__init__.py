"""How code runs: compiling, vector instructions, and pools of threads and processes."""
