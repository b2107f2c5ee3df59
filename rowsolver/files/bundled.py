"""Where to find the files that ship with the package: the hand-in, the tester and the word list.

They stand at the top of a checkout, and under _bundled/ in a wheel.
"""

import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

HAND_IN = _ROOT / "scrabblerow.py"
TESTER = _ROOT / "scrabblerun.py"
SCOWL = _ROOT / "words" / "scowl.txt.gz"
PACKAGE_FOLDER = _PACKAGE.parent  # Another process needs this on its path to import us.


def with_constant(source: str, name: str, value: object) -> str:
    """Return the source of the hand-in or the tester, with a new value for one of its settings."""
    return re.sub(f"(?m)^{name}(: .*)? = .*", lambda _: f"{name} = {value!r}", source, count=1)
