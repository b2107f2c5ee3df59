"""All drawing. Each page is one self-contained file: it loads no script, font or picture."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from rowsolver.alphabet import ENGLISH, FIRST_CAPITAL_CODE, FIRST_CODE, WILD, Alphabet
from rowsolver.errors import InputError
from rowsolver.files.columns import as_sentence, counted, per_cent
from rowsolver.files.writing import require_writable, write_file
from rowsolver.pages.arcs import lines_of

PICTURES = (".pdf", ".svg", ".png")


def require_report(path: Path) -> None:
    """Refuse a report that could not be written, before the job that it is about."""
    if path.suffix.lower() not in ("", ".html", ".htm", *PICTURES):
        raise InputError(
            f"end the name of {path} in .html, or for a figure in {', '.join(PICTURES)}"
        )
    require_writable(path)


def write_report(path: Path, main_chart: Any, template: str, **values: Any) -> None:
    """Write a page, or only its main chart if the file is named as a picture."""
    if path.suffix.lower() not in PICTURES:
        write_file(path, render(template, **values))
    elif main_chart:
        write_file(path, main_chart.picture(path.suffix.lower()[1:]))
    else:
        raise InputError(f"too few rows were solved to draw {path}")


def render(template: str, alphabet: Alphabet = ENGLISH, **values: Any) -> str:
    """Return a template of templates/, filled in. Every value is escaped, so text stays text."""
    try:
        return f"{_environment(alphabet).get_template(template).render(values)}\n"
    except OverflowError:
        raise InputError("the scores are too large to draw: they must fit a float") from None


@cache
def _environment(alphabet: Alphabet) -> Any:
    """Return Jinja's set-up, with the functions that our templates may call."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(alphabet=alphabet, zip=zip, lines_of=lines_of, chart=_chart)
    environment.filters.update(
        number=_number, counted=counted, per_cent=per_cent, sentence=as_sentence
    )
    return environment


def _chart(kind: str, *data: Any, **how: Any) -> Any:
    """Call a function of charts.py. matplotlib is slow to import, and most pages need none."""
    return getattr(import_module(f"{__name__}.charts"), kind)(*data, **how)


def _number(value: float, places: int | None = None) -> str:
    """Write a number with commas between its thousands, and so many decimal places if given."""
    if places is None:
        return f"{value:,}" if isinstance(value, int) else f"{float(value):,.10g}"
    return f"{float(value):,.{places}f}"
