"""The rule sets, against the published ones."""

import json
from dataclasses import replace

import pytest

from rowsolver import InputError
from rowsolver.board import SCRABBLE, WWF
from tests.support import CASES

RULES = json.loads((CASES / "board_rules.json").read_text())


@pytest.mark.parametrize("rules", [SCRABBLE, WWF], ids=lambda rules: rules.name)
def test_the_rule_sets(rules):
    assert list(rules.layout) == RULES[rules.name]["layout"]
    for field in ("values", "bag", "bingo", "start_word_multiplier"):
        assert getattr(rules, field) == RULES[rules.name][field]


@pytest.mark.parametrize(
    "change", [{"layout": ["..", ".."]}, {"layout": ["*.", "."]}, {"values": {}}, {"bag": {"a": 1}}]
)
def test_a_bad_rule_set_is_refused(change):
    with pytest.raises(InputError):
        replace(SCRABBLE, **change)
