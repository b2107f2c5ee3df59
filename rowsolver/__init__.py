"""Fill One-Dimensional Scrabble rows optimally.

>>> from rowsolver import Solver
>>> print(Solver(["cats", "quiz", "zebra"]).solve("-a----u--"))
cats-quiz (60)
"""

from importlib import import_module

__version__ = "1.1.0"

# Names load on first use, so that the command hears Ctrl-C from its first moment.
_HOMES = {
    "errors": ["InputError", "NoLegalFill", "OutOfTime", "RowsolverError"],
    "explain": ["Choice", "Explanation", "Mistake", "Rival"],
    "fill": ["Fill", "PlacedWord"],
    "referee": ["Referee", "Ruling"],
    "rules": ["Rules"],
    "scoring": ["course_score"],
    "solver": ["Solver"],
    "wordlists.catalog": ["load_words"],
    "wordlists.wordlist": ["WordList"],
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowsolver.errors import InputError, NoLegalFill, OutOfTime, RowsolverError
    from rowsolver.explain import Choice, Explanation, Mistake, Rival
    from rowsolver.fill import Fill, PlacedWord
    from rowsolver.referee import Referee, Ruling
    from rowsolver.rules import Rules
    from rowsolver.scoring import course_score
    from rowsolver.solver import Solver
    from rowsolver.wordlists.catalog import load_words
    from rowsolver.wordlists.wordlist import WordList
else:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Choice",
    "Explanation",
    "Fill",
    "InputError",
    "Mistake",
    "NoLegalFill",
    "OutOfTime",
    "PlacedWord",
    "Referee",
    "Rival",
    "RowsolverError",
    "Rules",
    "Ruling",
    "Solver",
    "WordList",
    "course_score",
    "load_words",
]
