import sys

import pytest

from tests.support import ROWSOLVER, run

pytestmark = pytest.mark.oldest

KERNEL = """
import logging, os
from numba.core.caching import Cache

if os.environ.get("NO_HOOK"):  # as if a later numba had renamed it
    Cache._renamed = Cache._load_overload
    Cache.load_overload = lambda self, *given: given[1].refresh() or self._renamed(*given)
    del Cache._load_overload
from rowsolver.machine.jit import kernel

logging.basicConfig(level=logging.INFO)

@kernel
def double(n):
    return 2 * n

print(double(21))
"""


def test_only_the_first_solve_says_that_it_is_compiling(few_words, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    first, second = (run(*ROWSOLVER, "solve", "-a--") for _ in range(2))
    assert first.stderr.count("Compiling") == 1
    assert (second.stdout, second.stderr) == (first.stdout, "")
    assert "jazz" in second.stdout


def flip_the_middle(data):
    middle = len(data) // 4
    return (
        data[:middle]
        + bytes(byte ^ 0x55 for byte in data[middle : middle + 9])
        + data[middle + 9 :]
    )


@pytest.mark.parametrize(
    ("suffix", "damage"), [("nbi", lambda data: data[:20]), ("nbc", flip_the_middle)]
)
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch, suffix, damage):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "double.py").write_text(KERNEL)
    run(sys.executable, "double.py", check=True)
    [path] = (tmp_path / "cache").rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    mending, mended = (run(sys.executable, "double.py") for _ in range(2))
    assert (mending.stdout, mended.stdout) == ("42\n", "42\n")
    assert "Compiling" in mending.stderr
    assert mended.stderr == ""


@pytest.mark.skipif(sys.platform != "linux", reason="places the cache with XDG_CACHE_HOME")
def test_no_writable_cache_folder_is_no_error(tmp_path, monkeypatch):
    (tmp_path / "double.py").write_text(KERNEL)
    (tmp_path / "__pycache__").touch()  # a file in the way stops root too
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    result = run(sys.executable, "double.py")
    assert result.stdout == "42\n"
    assert "NUMBA_CACHE_DIR" in result.stderr


@pytest.mark.parametrize("no_hook", ["", "yes"])
def test_the_cache_notices_a_constant_from_another_file(tmp_path, monkeypatch, no_hook):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_HOOK", no_hook)
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/near.py").write_text("from pack.far import FACTOR")
    source = KERNEL.replace("2 * n", "near.FACTOR * n")
    (tmp_path / "pack/times.py").write_text(f"from pack import near\n{source}")
    for factor in (2, 30):
        (tmp_path / "pack/far.py").write_text(f"FACTOR = {factor}")
        assert run(sys.executable, "-B", "-c", "import pack.times").stdout == f"{21 * factor}\n"


def test_without_a_private_hook_the_public_cache_serves_and_mends(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    monkeypatch.setenv("NO_HOOK", "yes")
    (tmp_path / "double.py").write_text(KERNEL)
    first, second = (run(sys.executable, "double.py") for _ in range(2))
    assert first.stderr == "" and "data saved" in first.stdout and "data loaded" in second.stdout
    [index] = (tmp_path / "cache").rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:20])
    mending = run(sys.executable, "double.py")
    assert mending.stdout.endswith("42\n") and "data saved" in mending.stdout
