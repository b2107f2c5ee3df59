"""Files that ship with the package: at the top of a checkout, or under _bundled/ in a wheel."""

import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

HAND_IN = _ROOT / "scrabblerow.py"
TESTER = _ROOT / "scrabblerun.py"
SCOWL = _ROOT / "words" / "scowl.txt.gz"
PACKAGE_FOLDER = _PACKAGE.parent  # what another process needs on its path


def with_constant(source: str, name: str, value: object) -> str:
    """The source of one of those two programs, with a setting at its top changed."""
    return re.sub(f"(?m)^{name}(: .*)? = .*", lambda _: f"{name} = {value!r}", source, count=1)
