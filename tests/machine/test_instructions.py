import numpy as np
import pytest

from rowsolver.machine.instructions import eight_holding, eight_reaching, eight_sharing
from rowsolver.machine.jit import kernel


@kernel
def all_three(items, members, mask, least):
    return (
        eight_sharing(items, 1, mask),
        eight_reaching(items, 1, least),
        eight_holding(items, 1, members, 2),
    )


@pytest.mark.kernels
def test_eight_items_at_once():
    items = np.array([9, 0, 1, 2, 3, -1, -6, 4, 1 << 25, 9], np.int32)
    members = np.array([0, 0, 0, 0, 0, 1, 25, 2, 2, 25, 0], np.uint8)
    assert all_three(items, members, 0b110, -1) == (0b01111100, 0b11011111, 0b11011010)
    assert all_three(items, members, 1 << 25, 3)[:2] == (0b10110000, 0b11001000)
