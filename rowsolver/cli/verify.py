"""rowsolver verify: check a certificate, and print just what it shows."""

from typing import Annotated, Any

import typer

from rowsolver import limits
from rowsolver.alphabet import ENGLISH
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import argument, option
from rowsolver.cli.console import print_json, print_table, print_words
from rowsolver.cli.groups import WordOptions, with_groups
from rowsolver.files.catalog import load_words
from rowsolver.files.columns import printable
from rowsolver.files.text import read_text

_SCORING = "FILE.py:FUNCTION, if the certificate is for a scoring of your own."


@with_groups
def verify(
    file: Annotated[str, argument("CERTIFICATE", "What `solve --certificate` wrote.")],
    scoring: Annotated[str | None, option("NAME", _SCORING)] = None,
    *,
    options: WordOptions,
    as_json: arg.Json = False,
) -> None:
    """Check a certificate, without trusting any solver.

    \b
    Example:
      rowsolver verify proof.json
    """
    import rowsolver
    from rowsolver.proof import alphabet_of, in_words, parse

    text = read_text(file, limits.CERTIFICATE_BYTES)
    certificate: Any = None
    result = None
    try:
        certificate = parse(text)
    except ValueError as error:
        result = rowsolver.Verification(False, reason=str(error))
    # Unless another alphabet is asked for, the words are read in the one that the certificate has.
    alphabet = options.letters if options.letters != ENGLISH else alphabet_of(certificate)
    words = load_words(options.words, fold_accents=options.fold_accents, alphabet=alphabet)
    result = result or rowsolver.verify(certificate, words, scoring)
    # Nothing that an invalid certificate says is repeated.
    about = {name: certificate[name] for name in ("pattern", "fill", "rules") if result.valid}
    if as_json:
        print_json(**vars(result), optimal=result.optimal, **about, word_list=words.name)
    else:
        print_words(words)
        if about:
            rows = [("Rules", in_words(about["rules"])), ("Pattern", about["pattern"])]
            print_table([*rows, ("Fill", about["fill"])], "<<")
        print(printable(f"{result}."))
    raise typer.Exit(0 if result.optimal else 1)
