"""The word graph: a trie whose equal branches are shared (a DAWG), in one flat array.

A node is a row of three integers. ARCS has a bit for each letter that may come next. LENGTHS has
bit n if a word ends n letters further on, so bit 0 marks a word. The node's children lie side by
side, in the order of their letters, from row CHILDREN on. Row 0 is the root.

For example, cat and rat share the branch `at`. The root's ARCS are {c, r}, its LENGTHS {3}, and
both of its children point to the same CHILDREN.
"""

import numpy as np
from numpy.typing import NDArray

from rowsolver.machine.instructions import Bytes, Ints
from rowsolver.machine.jit import helper, kernel

Graph = NDArray[np.int32]

ARCS, LENGTHS, CHILDREN = range(3)
ROOT = 0
SPACE, A = ord(" "), ord("a")


def spelt_out(words: list[str]) -> Bytes:
    return np.frombuffer(bytearray(" ".join([*words, ""]), "ascii"), np.uint8)


def build_graph(text: Bytes) -> Graph:
    """The words that are `spelt_out` are distinct, alphabetical, and of 2 to 26 letters."""
    nodes = np.empty((len(text) + 1, 3), np.int32)  # only the pages that get used cost memory
    register = np.zeros(1 << len(text).bit_length(), np.int32)
    # open_nodes[depth] holds the children so far of the last word's node at that depth.
    open_nodes = np.zeros((28, 27, 3), np.int32)
    used = _build(text, nodes, register, open_nodes, np.zeros(28, np.int64))
    return nodes[:used].copy()


@helper
def _store(children: Graph, nodes: Graph, register: Graph, used: int) -> int:
    """Where an equal list of children already lies; or else `used`, after copying it there."""
    digest = 0
    for child in range(len(children)):
        for field in range(3):
            digest = (digest * 1_000_003 + int(children[child, field]) + 1) & 0x3FF_FFFF_FFFF
    place = (digest ^ digest >> 21) & (len(register) - 1)
    while register[place]:
        first = int(register[place])
        equal = first + len(children) <= used
        for child in range(len(children)):
            for field in range(3):
                equal = equal and nodes[first + child, field] == children[child, field]
        if equal:
            return first
        place = (place + 1) & (len(register) - 1)
    register[place] = used
    for child in range(len(children)):
        for field in range(3):
            nodes[used + child, field] = children[child, field]
    return used


@kernel
def _build(text: Bytes, nodes: Graph, register: Graph, open_nodes: Graph, counts: Ints) -> int:
    """Daciuk's method for sorted words: a branch is finished once a word leaves it."""
    counts[0] = 1  # depth 0 holds the root alone; depth n + 1 the children of depth n's last node
    used = 1
    start = previous = depth = 0
    while True:
        shared = 0
        while (
            start < len(text) and shared < depth and text[start + shared] == text[previous + shared]
        ):
            shared += 1
        last_to_close = shared + 1 if start < len(text) else 0
        for level in range(depth, last_to_close - 1, -1):
            children = open_nodes[level + 1, : counts[level + 1]]
            node = open_nodes[level, counts[level] - 1]
            if len(children):
                node[CHILDREN] = _store(children, nodes, register, used)
                used += len(children) if node[CHILDREN] == used else 0
            for child in range(len(children)):
                node[LENGTHS] |= children[child, LENGTHS] << 1
            counts[level + 1] = 0
        if start == len(text):
            break
        depth = shared
        while text[start + depth] != SPACE:
            open_nodes[depth, counts[depth] - 1, ARCS] |= 1 << (int(text[start + depth]) - A)
            depth += 1
            open_nodes[depth, counts[depth], :] = 0
            counts[depth] += 1
        open_nodes[depth, counts[depth] - 1, LENGTHS] = 1
        previous, start = start, start + depth + 1
    for field in range(3):
        nodes[ROOT, field] = open_nodes[0, 0, field]
    return used
