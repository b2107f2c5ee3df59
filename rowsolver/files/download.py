"""Fetching the lists that cannot be shipped. Nothing else in rowsolver uses the network."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rowsolver.errors import InputError
from rowsolver.files.writing import write_file


class Download(NamedTuple):
    about: str
    url: str
    sha256: str
    size: int

    @property
    def path(self) -> Path:
        """Its place in the user's data folder."""
        from platformdirs import user_data_path

        return user_data_path("rowsolver", appauthor=False) / self.url.rpartition("/")[2]

    def is_present(self) -> bool:
        return self.path.is_file()

    def is_intact(self) -> bool:
        return self.is_present() and _sha256(self.path.read_bytes()) == self.sha256


DOWNLOADS = {
    "course": Download(
        "the course's words_sorted.txt",
        "https://raw.githubusercontent.com/ikokkari/ScrabbleRow/"
        "57608cd05541b9d7bfa34df82d6189f13b86b960/words_sorted.txt",
        "91b3b1505e00cd8f858c334e12d1e31a365a48b18aa8803ae18ed7f71fd58a48",
        4_234_900,
    ),
    "enable": Download(
        "ENABLE, a public-domain list for word games",
        "https://raw.githubusercontent.com/norvig/pytudes/"
        "414fe258a4181c2a819959d9a29bfcbe4c4b19c7/ipynb/enable1.txt",
        "d3fbe8485022088fcf527edcde2fbdc18b4bbc141ac58123c9adb462e086eaf7",
        1_916_146,
    ),
}


def fetch(download: Download, on_bytes: Callable[[int], object]) -> None:
    """Download, verify and store a list, telling `on_bytes` how much has come."""
    content = b""
    for piece in _pieces(download):
        content += piece
        on_bytes(len(content))
        if len(content) > download.size:
            break
    if len(content) < download.size:
        raise InputError(
            f"the download was cut off after {len(content):,} of {download.size:,} bytes, "
            "and was not kept: try again"
        )
    if _sha256(content) != download.sha256:
        raise InputError(f"the download from {download.url} failed its checksum and was not kept")
    download.path.parent.mkdir(parents=True, exist_ok=True)
    write_file(download.path, content)


def _pieces(download: Download) -> Iterator[bytes]:
    from http.client import HTTPException
    from ssl import SSLCertVerificationError
    from urllib.request import urlopen

    try:
        response = urlopen(download.url, timeout=30)
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", error)
        advice = "if you are offline,"
        if isinstance(reason, SSLCertVerificationError):
            advice = (
                "the server's certificate could not be checked. On a Mac with Python from "
                "python.org, run `Install Certificates.command` in its Applications folder; or"
            )
        raise InputError(
            f"cannot download {download.url} ({reason}): {advice} fetch it elsewhere and save it "
            f"as {download.path}"
        ) from error
    with response, suppress(OSError, HTTPException):  # the caller sees that it was cut off
        yield from iter(lambda: response.read(1 << 16), b"")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
