"""Fill One-Dimensional Scrabble rows optimally.

>>> from rowsolver import Solver
>>> print(Solver(["cats", "quiz", "zebra"]).solve("-a----u--"))
cats-quiz (60)
"""

from importlib import import_module

__version__ = "1.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowsolver.errors import InputError, NoLegalFill, OutOfTime, RowsolverError
    from rowsolver.explain import Choice, Explanation, Mistake, Rival
    from rowsolver.fill import Fill, PlacedWord
    from rowsolver.options import SolveOptions
    from rowsolver.proof.verifying import Verification, verify
    from rowsolver.referee import Referee, Ruling
    from rowsolver.rules import Rules
    from rowsolver.scoring import course_score
    from rowsolver.side_rules import SideRules
    from rowsolver.solver import Solver
    from rowsolver.sweeps import sweep
    from rowsolver.wordlists.catalog import load_words
    from rowsolver.wordlists.wordlist import WordList
else:
    # Names load on first use, so that the command hears Ctrl-C from its first moment.
    _HOMES = "errors fill scoring rules side_rules options wordlists.catalog referee solver sweeps"

    def __getattr__(name):
        for home in [*_HOMES.split(), "proof.verifying", "explain"] if name in __all__ else []:
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Choice", "Explanation", "Fill", "InputError", "Mistake", "NoLegalFill", "OutOfTime",
    "PlacedWord", "Referee", "Rival", "RowsolverError", "Rules", "Ruling", "SideRules",
    "SolveOptions", "Solver", "Verification", "WordList", "course_score", "load_words", "sweep",
    "verify",
]  # fmt: skip
