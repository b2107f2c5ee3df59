"""A heap of integers in an array, the largest on top, for kernels: they cannot use heapq.

For example, `heapify` turns [1, 5, 3] into [5, 1, 3]. Then `pop` gives 5, and leaves [3, 1].
"""

from rowsolver.machine.instructions import Ints
from rowsolver.machine.jit import helper


@helper
def _sink(heap: Ints, size: int, place: int) -> None:
    key = heap[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += int(child + 1 < size and heap[child + 1] > heap[child])
        if heap[child] <= key:
            break
        heap[place], place = heap[child], child
    heap[place] = key


@helper
def heapify(heap: Ints, size: int) -> None:
    for place in range(size // 2 - 1, -1, -1):
        _sink(heap, size, place)


@helper
def pop(heap: Ints, size: int) -> int:
    """Take out the largest. The heap then has one less."""
    top, heap[0] = heap[0], heap[size - 1]
    _sink(heap, size - 1, 0)
    return int(top)
