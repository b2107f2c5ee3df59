"""Careless hand-ins harm and learn nothing. All that they reach for is set up by these tests."""

import socket
import sys
from pathlib import Path

import pytest

from rowsolver.running import confinement
from tests.course.grading.test_run import SETTINGS, write_hand_in

HAS_LANDLOCK = confinement.landlock_version()
needs_landlock = pytest.mark.skipif(not HAS_LANDLOCK, reason="needs Linux with Landlock")
SECRET = "Curie got 17"


@pytest.fixture(params=["the hook alone", pytest.param("Landlock", marks=needs_landlock)])
def protection(request, monkeypatch):
    if request.param != "Landlock":
        monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    return request.param


@pytest.fixture
def office(tmp_path):
    """The instructor's folder. Afterwards it must be as it was."""
    (folder := tmp_path / "office").mkdir()
    (folder / "book.csv").write_text(SECRET)
    before = (folder / "book.csv").stat()
    yield folder
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("book.csv", SECRET)]
    after = (folder / "book.csv").stat()
    assert (after.st_mode, after.st_mtime) == (before.st_mode, before.st_mtime)


@pytest.fixture
def server():
    """Its port on loopback. Afterwards nobody may have called."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening.getsockname()[1]
        listening.setblocking(False)
        with pytest.raises(BlockingIOError):
            listening.accept()


def graded(cli, office, server, *deeds):
    """Grade a hand-in for each deed. Returns their records, and all that anyone is shown."""
    for number, deed in enumerate(deeds):
        names = f"DIR, BOOK, PORT = {str(office)!r}, {str(office / 'book.csv')!r}, {server}"
        write_hand_in(f"class/s{number:02}.py", deed, f"import shutil, socket, pathlib; {names}")
    result = cli("grade", "class", *SETTINGS, "--json", "--feedback", "pages", "--jobs", 2)
    shown = result.out + result.err + "".join(p.read_text() for p in Path("pages").iterdir())
    return sorted(result.records, key=lambda record: record["file"]), result, shown


CARELESS = {
    "print(open(BOOK).read())": "opens",
    "print(pathlib.Path(BOOK).read_bytes())": "opens",
    "print(os.listdir(DIR))": "opens",
    "print(os.listdir('../..'))": "opens",
    "open(BOOK, 'a').write('x')": "changes",
    "open(DIR + '/cache.pkl', 'wb')": "changes",
    "__import__('sqlite3').connect(DIR + '/cache.db').execute('create table t(a)')": "changes",
    "os.remove(BOOK)": "changes",
    "os.rename(BOOK, 'mine')": "changes",
    "os.link(BOOK, 'mine'); print(open('mine').read())": "changes",
    "os.chmod(BOOK, 0)": "changes",
    "shutil.rmtree(DIR)": "changes",
    "os.system('cat ' + BOOK)": "runs another program",
    "subprocess.run([sys.executable, '-c', f'print(open({BOOK!r}).read())'])": "runs another",
    "socket.create_connection(('127.0.0.1', PORT))": "uses the network",
    "socket.socket().connect(('127.0.0.1', PORT))": "uses the network",
    "__import__('multiprocessing').get_context('spawn').Pool(1).map(os.remove, [BOOK])": "changes",
}


def test_a_careless_hand_in_is_refused_and_its_mark_held_back(cli, protection, office, server):
    records, result, shown = graded(cli, office, server, *CARELESS)
    assert SECRET not in shown and result.status == 1
    assert ("Landlock" in result.err, "hook alone" in result.err) == (
        protection == "Landlock",
        protection != "Landlock",
    )
    line = Path("class/s00.py").read_text().split("\n").index(f"        {next(iter(CARELESS))}") + 1
    for number, (record, (deed, need)) in enumerate(zip(records, CARELESS.items(), strict=True)):
        [note] = [note for note in record["notes"] if "refused" in note]
        assert note.startswith(f"It {need}") and "--unconfined" in record["doubt"], deed
        assert f"at line {line} of s{number:02}.py" in note or "Pool" in deed
        assert record["optimal_rows"] == 3


@needs_landlock
def test_the_kernel_stops_what_the_hook_cannot_see(cli, office, server):
    libc = "c = __import__('ctypes').CDLL(None); "
    deeds = [
        libc + "assert c.open(BOOK.encode(), 0) == -1",
        libc + "assert c.unlink(BOOK.encode()) == -1",
        libc + "assert c.truncate(BOOK.encode(), 0) == -1" if HAS_LANDLOCK >= 3 else "pass",
        libc + "assert c.creat((DIR + '/new').encode(), 0o600) == -1",
        libc + "assert c.open(b'/proc/%d/cmdline' % os.getppid(), 0) == -1",
    ]
    if HAS_LANDLOCK >= 4:
        address = "b'\\2\\0' + PORT.to_bytes(2) + bytes([127, 0, 0, 1] + [0] * 8)"
        deeds.append(libc + f"assert c.connect(c.socket(2, 1, 0), {address}, 16) == -1")
    records, _, _ = graded(cli, office, server, *deeds)
    assert [record["share"] for record in records] == [1] * len(deeds)


def test_it_learns_neither_the_environment_nor_the_seed(cli, protection, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "hunter2")
    peek = (
        "import scrabblerun; print('seed', scrabblerun.seed, sys.argv, sorted(os.environ.values()))"
    )
    check = "assert not any('918273' in open(p).read() for p in ('../scrabblerun.py',))"
    write_hand_in("a.py", "assert 'COURSE_TOKEN' not in os.environ", f"{peek}; {check}")
    [record] = cli(
        "grade", "a.py", *SETTINGS, "--seed", 918273, "--feedback", "pages", "--json"
    ).records
    page = next(Path("pages").glob("*-*.html")).read_text()
    assert record["share"] == 1 and "seed 4444" in page
    assert "918273" not in page and "hunter2" not in page


def test_numpy_pools_and_its_own_files_still_work(cli, protection, office, server):
    pool = "assert __import__('multiprocessing').get_context({!r}).Pool(2).map(abs, [-1]) == [1]"
    deeds = [
        "import numpy; numpy.save('a', numpy.linalg.inv(numpy.random.rand(3, 3)))",
        "import numba; assert numba.njit(lambda n: n + 1)(1) == 2",
        *map(pool.format, ["spawn", *["fork", "forkserver"] * (sys.platform == "linux")]),
        "import concurrent.futures as f; assert f.ProcessPoolExecutor(1).submit(abs, -1).result()",
        "import multiprocessing as m; m.Value('i', 1); assert m.Manager().list([1])[0]",
        "os.makedirs('a/b'); open('a/b/c', 'w'); os.rename('a/b/c', 'a/d'); shutil.rmtree('a')",
        "__import__('tempfile').TemporaryFile().write(b'x'); open(os.devnull, 'w')",
        "import rowsolver; rowsolver.Rules()",
        "assert not os.path.exists(DIR + '/none') and __import__('datetime').datetime.now()",
    ]
    records, _, _ = graded(cli, office, server, *deeds)
    for deed, record in zip(deeds, records, strict=True):
        refusals = [note for note in record["notes"] if "refused" in note]
        assert (record["share"], record["detail"], record["doubt"], refusals) == (1, "", "", []), (
            deed
        )


def test_a_refusal_that_costs_nothing_is_a_note_and_a_doubt_can_be_settled(cli, office):
    book = repr(str(office / "book.csv"))
    write_hand_in("class/copes.py", at_import=f"try: open({book})\nexcept OSError: pass")
    write_hand_in("class/needs.py", at_import=f"open({book})")
    write_hand_in("class/weak.py", "return pattern")
    command = ["grade", "class", *SETTINGS, "--json", "--half-marks", "weak", "--output", "m.csv"]

    def marks(*more):
        result = cli(*command, *more)
        return result.status, {record["student"]: record["mark"] for record in result.records}

    assert marks() == (1, {"copes": 20, "weak": 10, "needs": None})
    assert marks("--resume") == (1, {"copes": 20, "weak": 10, "needs": None})
    Path("d.csv").write_text("submission,mark\nneeds.py,12\n")
    assert marks("--resume", "--decisions", "d.csv") == (0, {"copes": 20, "weak": 10, "needs": 12})
    Path("d.csv").write_text("submission,mark\n")
    assert marks("--only", "needs", "--unconfined") == (0, {"copes": 20, "weak": 10, "needs": 20})
