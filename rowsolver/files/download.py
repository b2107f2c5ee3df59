"""Fetching the word lists that we cannot ship. Nothing else in rowsolver uses the network.

Each comes from a fixed commit of its publisher's, and is kept only if its checksum is right.
"""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from rowsolver.errors import InputError
from rowsolver.files.writing import write_file


class Download(NamedTuple):
    """A published list: what it is, where it comes from, and its checksum and size in bytes."""

    about: str
    url: str
    sha256: str
    size: int

    @property
    def path(self) -> Path:
        """The list's place in the user's data folder."""
        from platformdirs import user_data_path

        return user_data_path("rowsolver", appauthor=False) / self.url.rpartition("/")[2]

    def is_present(self) -> bool:
        """Return whether there is a file in the list's place."""
        return self.path.is_file()

    def is_intact(self) -> bool:
        """Return whether that file is just what was published."""
        return self.is_present() and sha256(self.path.read_bytes()).hexdigest() == self.sha256

    def fetch(self, on_bytes: Callable[[int], object]) -> None:
        """Download, check and store the list. `on_bytes` is told how many bytes have come."""
        from http.client import HTTPException
        from ssl import SSLCertVerificationError
        from urllib.request import urlopen

        try:
            response = urlopen(self.url, timeout=30)
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            advice = "if you are offline,"
            if isinstance(reason, SSLCertVerificationError):
                advice = (
                    "the server's certificate could not be checked. On a Mac with Python from "
                    "python.org, run `Install Certificates.command` in its Applications folder; or"
                )
            raise InputError(
                f"cannot download {self.url} ({reason}): {advice} fetch it elsewhere and save it "
                f"as {self.path}"
            ) from error
        content = b""
        with response, suppress(OSError, HTTPException):  # A broken line leaves it too short.
            while len(content) <= self.size and (piece := response.read(1 << 16)):
                content += piece
                on_bytes(len(content))
        if len(content) < self.size:
            raise InputError(
                f"the download was cut off after {len(content):,} of {self.size:,} bytes, "
                "and was not kept: try again"
            )
        if sha256(content).hexdigest() != self.sha256:
            raise InputError(f"the download from {self.url} failed its checksum and was not kept")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_file(self.path, content)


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
