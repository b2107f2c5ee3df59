"""Files that ship with the package: at the top of a checkout, or under _bundled/ in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

HAND_IN = _ROOT / "scrabblerow.py"
TESTER = _ROOT / "scrabblerun.py"
SCOWL = _ROOT / "words" / "scowl.txt.gz"
