"""Fill One-Dimensional Scrabble rows optimally.

>>> from rowsolver import Solver
>>> print(Solver(["cats", "quiz", "zebra"]).solve("-a----u--"))
cats-quiz (60)
"""

import lazy_loader

__version__ = "2.0.0"

# The names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
