import ast
import importlib
import inspect
import sys

import pytest

from rowsolver.machine.jit import sources_of
from tests.support import ROOT, ROWSOLVER, run

pytestmark = pytest.mark.oldest

KERNEL = """
import logging, os
from numba.core.caching import CompileResultCacheImpl

if os.environ.get("NO_HOOK"):  # as if a later numba had renamed it
    CompileResultCacheImpl.rebuild = None
from rowsolver.machine.jit import kernel

logging.basicConfig(level=logging.INFO)

@kernel
def double(n):
    return 2 * n

print(double(21))
"""


def test_only_the_first_solve_says_that_it_is_compiling(few_words, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    first, second = (run(*ROWSOLVER, "solve", "-a--" * 2_000) for _ in range(2))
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


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-99], flip_the_middle])
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "double.py").write_text(KERNEL)
    run(sys.executable, "double.py", check=True)
    [path] = (tmp_path / "cache").rglob("*.nb?")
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


def test_the_cache_notices_a_constant_from_another_file(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack/near.py").write_text("from os import sep\nfrom pack.far import FACTOR")
    source = KERNEL.replace("2 * n", "near.FACTOR * n")
    (tmp_path / "pack/times.py").write_text(f"from pack import near\n{source}")
    for factor in (2, 30):
        (tmp_path / "pack/far.py").write_text(f"FACTOR = {factor}")
        assert run(sys.executable, "-B", "-c", "import pack.times").stdout == f"{21 * factor}\n"


@pytest.mark.skipif(sys.platform == "win32", reason="fills the disk with a limit on file size")
@pytest.mark.parametrize("room", [0, 1_500])
def test_a_write_that_fails_after_an_upgrade_leaves_no_old_code_in_use(tmp_path, monkeypatch, room):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "double.py").write_text(KERNEL)
    assert run(sys.executable, "double.py").stdout == "42\n"
    (tmp_path / "double.py").write_text(KERNEL.replace("2 * n", "3 * n"))
    full_disk = f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({room}, {room})); "
    full_disk += "import runpy; runpy.run_path('double.py', run_name='__main__')"
    failing, after = run(sys.executable, "-B", "-c", full_disk), run(sys.executable, "double.py")
    assert (failing.stdout, after.stdout, "Compiling" in after.stderr) == ("63\n", "63\n", True)


def test_a_numba_that_has_changed_its_private_parts_only_compiles_again(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_HOOK", "yes")
    (tmp_path / "double.py").write_text(KERNEL)
    for _ in range(2):
        result = run(sys.executable, "double.py")
        assert (result.stdout, "Compiling" in result.stderr) == ("42\n", True)


def test_a_kernels_checksum_covers_all_that_python_imports_for_it():
    def imported(name):
        for node in ast.parse(inspect.getsource(sys.modules[name])).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("rowsolver"):
                children = {f"{node.module}.{each.name}" for each in node.names}
                yield from {node.module} | children & sys.modules.keys()

    files = [file for file in (ROOT / "rowsolver").rglob("*.py") if "@kernel" in file.read_text()]
    for file in files:
        name = ".".join(file.relative_to(ROOT).with_suffix("").parts)
        covered = sources_of(importlib.import_module(name).__name__).keys()
        assert {other for each in covered for other in imported(each)} <= covered, name
