"""`rowsolver compare` as a whole: what it prints, and that it catches a fault in the DP."""

import shlex

import pytest

from rowsolver.dp.index import Index


def plant(monkeypatch, fault):
    real_init = Index.__init__

    def faulty_init(self, *arguments):
        real_init(self, *arguments)
        fault(self.arrays)

    monkeypatch.setattr(Index, "__init__", faulty_init)


def test_the_engines_agree(cli):
    result = cli("compare", "--words", "everyday", "--rounds", 20, "--json")
    assert (result.status, len(result.records)) == (0, 20)
    assert all(row["greedy"] <= row["dp"] == row["cpsat"] for row in result.records)
    assert {row["verdict"] for row in result.records} == {"agree"}
    assert any(row["greedy"] < row["dp"] for row in result.records)


def test_the_table_has_totals_set_up_and_greedys_loss(cli, few_words):
    result = cli("compare", "-----------", "xx")
    assert result.status == 0
    for text in (
        "2 agree, 0 disagree",
        "cpsat / dp",
        "Set-up, not counted",
        "Greedy lost",
        "none",
    ):
        assert text in result.out


def forget_the_pairs(tables):
    tables.pair_blocks[:] = 0


def misspell_the_words(tables):
    tables.columns[tables.columns == ord("z")] = ord("a")


@pytest.mark.parametrize("fault", [forget_the_pairs, misspell_the_words])
def test_a_fault_in_the_index_is_caught_and_can_be_reproduced(cli, few_words, monkeypatch, fault):
    plant(monkeypatch, fault)
    result = cli("compare", "q-i-")
    assert result.status == 1
    assert "1 disagree" in result.out
    assert "cpsat, no presolve quiz (38)" in result.out
    command = shlex.split(result.out.split("To reproduce: ")[1].splitlines()[0])
    assert cli(*command[1:]).status == 1
    monkeypatch.undo()
    assert cli(*command[1:]).status == 0


def test_an_unfinished_proof_is_inconclusive(cli, few_words):
    result = cli("compare", "-a--", "--time-limit", "1e-9", "--json")
    assert (result.status, result.records[0]["verdict"]) == (1, "inconclusive")
    assert result.records[0]["cpsat_cut_off"]
    assert "DP was at least " in cli("compare", "-a--", "--time-limit", "1e-9").out
