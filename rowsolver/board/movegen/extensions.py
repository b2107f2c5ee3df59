"""Extension sets: the letters that some word has right before, or right after, a run of letters.

Only a run's nearest four letters count. They are the digits of its *code*, the nearest highest.

For example, no word has a letter after `quoth` but the a of `quotha`. So a rack with no A need not
try any play across the gap after QUOTH.
"""

import numpy as np

from rowsolver.machine.instructions import Bytes, Ints, Ints32, at, wide
from rowsolver.machine.jit import helper, kernel

BEFORE, AFTER = range(2)
CONTEXT = 4


def build_extensions(text: Bytes, lengths: Ints, letters: int) -> Ints32:
    """[BEFORE or AFTER, code] -> a set of letters. The words lie end to end in `text`."""
    extensions = np.zeros((2, (letters + 1) ** CONTEXT), np.int32)
    _fill(extensions, text, lengths, letters)
    return extensions


@helper
def longer(code: int, letter: int, letters: int) -> int:
    """The code of a run with one more letter at its far end. An empty run has 0."""
    return code * (letters + 1) + letter + 1


@kernel
def _fill(extensions: Ints32, text: Bytes, lengths: Ints, letters: int) -> None:
    start = 0
    for length in lengths:
        for side, step in ((BEFORE, 1), (AFTER, -1)):
            for place in range(length):
                code, bit = 0, 1 << wide(text[at(start + place)])
                for far in range(min(CONTEXT, place if side == AFTER else length - 1 - place)):
                    code = longer(code, wide(text[at(start + place + step * (far + 1))]), letters)
                    extensions[side, at(code)] |= bit
        start += length
    extensions[:, 0] = -1
