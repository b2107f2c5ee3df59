"""What holds across the whole Python API, and the layout that carries it."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from rowsolver import InputError, Referee, Rules, Solver, WordList
from rowsolver.batch import Batch
from rowsolver.board import Board, PlayFinder, Scorer, greedy, play_games
from rowsolver.compare import Comparer
from tests.support import FEW_WORDS, ROOT

USES = {
    WordList: lambda words: [*words] == ["cats"],
    Solver: lambda solver: solver.solve("----").row == "cats",
    Referee: lambda referee: referee.check("----", "cats").legal,
    Batch: lambda batch: batch.patterns(["----"]).finish().total == 22,
    Comparer: lambda comparer: comparer.compare("----").dp.score == 22,
    Scorer: lambda scorer: scorer.score(Board(), "8H CATS").play.score == 12,
    PlayFinder: lambda finder: finder.best(Board(), "CATS").score == 12,
}


@pytest.mark.parametrize("constructor", USES)
def test_every_constructor_takes_words_the_same_way(constructor):
    for words in (["CATS"], {"Cats"}, iter(["cats", "CATS"]), WordList(["cats"])):
        assert USES[constructor](constructor(words))
    for name in ("everyday", Path("words.txt")):
        with pytest.raises(InputError, match="load_words"):
            constructor(name)


def test_results_print_well():
    fill, run = Solver(FEW_WORDS).solve("-a--"), Batch(FEW_WORDS).patterns(["-a--", "xx"])
    referee, game = Referee(FEW_WORDS), next(play_games(["at"], [greedy, greedy], 1))
    breakdown = Scorer(["at"]).score(Board(), "8H AT")
    assert [*map(str, [fill, *fill.words, *run.records(), breakdown, Rules(banned=["a"])])] == [
        "jazz (45)",
        "jazz at 1 (45)",
        "45  jazz  (row 1)",
        "xx has no legal fill  (row 2)",
        "8H AT scores 4: AT 4",
        "4 to 30 letters, course scoring, 1 banned",
    ]
    assert str(referee.check("-a--", "cats")) == "legal (22)"
    assert str(referee.check("-a--", "bats")).startswith("illegal at position 1: 'bats'")
    assert str(run.summary).startswith("rows       2\nno fill    1, left out")
    assert str(Comparer(FEW_WORDS).compare("-a--")).split()[:5] == [
        "agree",
        "-a--",
        "dp",
        "jazz",
        "(45)",
    ]
    assert str(game).endswith("{} to {} after {} turns".format(*game.scores, len(game.turns)))
    assert str(game.turns[0]).startswith(f"player 1, {game.turns[0].rack}: ")


def imports():
    """For each module of the package, the others that it imports at run time."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "rowsolver").rglob("*.py")
    }

    def found(node):
        if isinstance(node, ast.ImportFrom):
            for child in (f"{node.module}.{alias.name}" for alias in node.names):
                yield child if child in paths else node.module
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            for child in ast.iter_child_nodes(node):
                yield from found(child)

    return {name: {*found(ast.parse(path.read_bytes()))} & {*paths} for name, path in paths.items()}


def test_imports_point_one_way():
    graph = imports()
    assert len([*TopologicalSorter(graph).static_order()]) == len(graph)
    for module, used in graph.items():
        if not module.startswith(("rowsolver.board", "rowsolver.cli")):
            assert not any(name.startswith("rowsolver.board") for name in used), module
