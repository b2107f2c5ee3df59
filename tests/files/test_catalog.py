"""The lists that have names, the default one, and `words get` against the test's own server."""

import hashlib
import ssl
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from urllib.error import URLError

import pytest

from rowsolver import InputError, load_words
from rowsolver.files.catalog import DOWNLOADS, Download, load_board_words


def pretend_downloaded(name, word):
    DOWNLOADS[name].path.parent.mkdir(parents=True, exist_ok=True)
    DOWNLOADS[name].path.write_text(word)


def test_the_order_of_defaults(monkeypatch, caplog):
    assert len(load_words()) == 438_968
    [notice] = caplog.messages
    assert "scores will differ" in notice and "rowsolver words get course" in notice
    pretend_downloaded("course", "downloaded")
    assert list(load_words()) == ["downloaded"]
    Path("words_sorted.txt").write_text("here")
    assert list(load_words()) == ["here"]
    Path("mine.txt").write_text("mine")
    monkeypatch.setenv("ROWSOLVER_WORDS", "mine.txt")
    assert list(load_words()) == ["mine"]
    assert len(caplog.messages) == 1


def test_the_game_list_stands_in_for_enable(caplog):
    words = load_board_words()
    assert "no tournament list" in caplog.text
    assert all(word in words for word in ("as", "is", "us", "qi", "nth"))
    assert not any(word in words for word in ("a", "bs", "kb", "ms"))
    pretend_downloaded("enable", "downloaded")
    assert list(load_board_words()) == ["downloaded"]


def test_sizes_nest(everyday):
    assert set(load_words("scowl-10")) < set(everyday) < set(load_words("scowl-50"))


def test_the_bundled_list_has_most_of_the_courses(course_words):
    assert len(set(course_words) & set(load_words("bundled"))) > 0.95 * len(course_words)


@pytest.mark.parametrize(
    ("source", "message"),
    [("course", "words get course"), ("evryday", "neither a file nor"), (".", "is a folder")],
)
def test_missing_lists(source, message):
    with pytest.raises(InputError, match=message):
        load_words(source)


CONTENT = b"cats\r\nquiz\r\n"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves this test's folder on loopback, as the course list's publisher."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "list.txt").write_bytes(CONTENT)
    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        url = f"http://127.0.0.1:{server.server_port}/list.txt"
        checksum = hashlib.sha256(CONTENT).hexdigest()
        monkeypatch.setitem(DOWNLOADS, "course", Download("test", url, checksum, len(CONTENT)))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_becomes_the_default_and_a_damaged_one_is_replaced(server, cli):
    assert cli("words", "get", "course").status == 0
    assert cli("solve", "----", "--json").records[0]["fill"] == "quiz"
    listed = {row["name"]: row for row in cli("words", "list", "--json").records}
    assert (listed["course"]["words"], listed["course"]["default"]) == (2, True)
    DOWNLOADS["course"].path.write_text("ca")
    assert cli("words", "get", "course").status == 0
    assert DOWNLOADS["course"].path.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("sent", "cause"), [(CONTENT[:-3], "try again"), (CONTENT[::-1], "checksum")]
)
def test_a_bad_download_keeps_nothing(server, cli, tmp_path, sent, cause):
    (tmp_path / "list.txt").write_bytes(sent)
    result = cli("words", "get", "course")
    assert (result.status, cause in result.err) == (2, True)
    assert not DOWNLOADS["course"].path.exists()


def test_offline_says_where_to_put_the_file(server, cli):
    server.shutdown()
    server.server_close()
    result = cli("words", "get", "course")
    assert result.status == 2
    assert "offline" in result.err and str(DOWNLOADS["course"].path) in result.err


def test_a_certificate_failure_says_what_it_is(server, cli, monkeypatch):
    def refuse(url, timeout):
        raise URLError(ssl.SSLCertVerificationError(1, "unable to get local issuer"))

    monkeypatch.setattr("urllib.request.urlopen", refuse)
    error = cli("words", "get", "course").err
    assert "Install Certificates.command" in error and "offline" not in error
