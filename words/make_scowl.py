"""Rebuild the bundled list from Debian's package: `apt install scowl`, then run this file.

Each line of scowl.txt.gz is a word and the smallest SCOWL size that has it, in alphabetical order.
"""

import gzip
import re
import shutil
from pathlib import Path

SCOWL = Path("/usr/share/dict/scowl")
COPYRIGHT = Path("/usr/share/doc/scowl/copyright")
HERE = Path(__file__).parent


def main() -> None:
    sizes: dict[str, int] = {}
    for path in SCOWL.glob("*-words.*"):
        size = int(path.suffix[1:])
        for word in re.findall("(?m)^[a-z]+$", path.read_text("latin-1")):
            sizes[word] = min(size, sizes.get(word, size))
    if not sizes:
        raise SystemExit(f"No word files in {SCOWL}: install the scowl package first.")
    text = "".join(f"{word} {size}\n" for word, size in sorted(sizes.items()) if size <= 95)
    (HERE / "scowl.txt.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    shutil.copyfile(COPYRIGHT, HERE / "SCOWL-COPYRIGHT")
    print(f"Wrote {len(sizes):,} words.")


if __name__ == "__main__":
    main()
