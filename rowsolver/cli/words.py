"""The `words` commands, which show the lists that have names, search one, and download one."""

from typing import Annotated

import typer

from rowsolver import limits
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import RowCommand, argument, option
from rowsolver.cli.console import notice, print_json, print_table, print_words, progress
from rowsolver.cli.groups import ScoringOptions, with_groups
from rowsolver.errors import InputError
from rowsolver.files.catalog import BUNDLED, CREDIT, DOWNLOADS, SIZES, default_source, load_words
from rowsolver.files.columns import printable
from rowsolver.patterns import abbreviate
from rowsolver.solver import fitting_words

app = arg.new_app("Show, search and download word lists.", "words list")


@app.command("list")
def list_words(as_json: arg.Json = False) -> None:
    """Show the lists that --words can name, and which is the default.

    \b
    Example:
      rowsolver words list
    """
    default = default_source()
    table = [("name", "words", "")]
    for name, source in (BUNDLED | DOWNLOADS).items():
        count = len(load_words(name)) if name in BUNDLED or DOWNLOADS[name].is_present() else None
        if as_json:
            print_json(name=name, words=count, about=source.about, default=name == default)
        elif count is None:
            table.append((name, "-", f"{source.about}; run `rowsolver words get {name}`"))
        else:
            table.append((name, f"{count:,}", source.about))
    if not as_json:
        print_table(table, "<><")
        print(f"\nscowl-N is SCOWL up to size N: {', '.join(map(str, SIZES))}.")
        print(f"The default here is {printable(default)}.\n\n{CREDIT}")


@app.command(cls=RowCommand)
@with_groups
def fit(
    pattern: Annotated[str, argument("PATTERN", "One word's cells.")],
    top: Annotated[int | None, option("K", "Show only the K best.")] = None,
    *,
    options: ScoringOptions,
    as_json: arg.Json = False,
) -> None:
    """List the words that match the whole pattern, best first, whatever their length.

    \b
    Example:
      rowsolver words fit c-t --top 5
    """
    if top is not None:
        limits.require_between("top", top, 1)
    rules, pattern = options.rules(), options.row(pattern)
    word_list = options.load()
    found = fitting_words(word_list, pattern, rules)[:top]
    if as_json:
        for word, _, score in found:
            print_json(word=word, score=score, word_list=word_list.name)
    else:
        print_words(word_list)
        print_table([(word, score) for word, _, score in found], "<>")
    if not found:
        notice(f"No word matches {abbreviate(pattern)}.")
        raise typer.Exit(1)


@app.command()
def get(
    name: Annotated[str, argument("NAME", " or ".join(DOWNLOADS))],
    as_json: arg.Json = False,
) -> None:
    """Download a list from its publisher to your data folder.

    \b
    Example:
      rowsolver words get course
    """
    if name not in DOWNLOADS:
        raise InputError(f"there is no download named {name!r}: choose {' or '.join(DOWNLOADS)}")
    download = DOWNLOADS[name]
    if not download.is_intact():
        with progress("Bytes", download.size) as show_done:
            download.fetch(show_done)
    if as_json:
        print_json(name=name, path=str(download.path))
    else:
        print(f"The {name} list is at {download.path}.")
