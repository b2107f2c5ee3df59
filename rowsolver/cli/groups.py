"""Options that travel together. A command names a group once, and typer sees each option."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property, wraps
from itertools import chain, islice
from typing import Annotated, Any

from rowsolver.alphabet import ENGLISH, Alphabet
from rowsolver.cli import arguments as arg
from rowsolver.cli.arguments import flag, option
from rowsolver.errors import InputError
from rowsolver.files.alphabets import NAMES, load_alphabet
from rowsolver.files.catalog import default_source, load_words, note_idle_bans, read_bans
from rowsolver.files.pattern_files import PatternFile, read_patterns
from rowsolver.files.user_code import file_in
from rowsolver.files.wordlist import WordList
from rowsolver.patterns import abbreviate, parse_pattern
from rowsolver.rules import Rules, SideRules
from rowsolver.scoring import FORMULAS, course_score
from rowsolver.seeded import Settings
from rowsolver.sweeps import Combination, sweep

_ALPHABET = f"The letters, their values and the bag: {', '.join(NAMES)}, or a table of your own."


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with each parameter whose type is a group replaced by the group's options."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any]
    groups = {p.name: p.annotation for p in parameters if is_dataclass(p.annotation)}
    flat = []
    for p in parameters:
        members = inspect.signature(p.annotation).parameters.values() if p.name in groups else [p]
        flat += [member.replace(kind=member.KEYWORD_ONLY) for member in members]

    @wraps(command)
    def gathered(**options: Any) -> None:
        for name, group in groups.items():
            options[name] = group(*(options.pop(field.name) for field in fields(group)))
        command(**options)

    vars(gathered)["__signature__"] = inspect.Signature(flat)
    gathered.__annotations__ = {p.name: p.annotation for p in flat}
    return gathered


@dataclass(frozen=True)
class WordOptions:
    words: Annotated[
        str | None, option("NAME_OR_FILE", "The word list: see `rowsolver words list`.")
    ] = None
    fold_accents: Annotated[
        bool, flag("--fold-accents", "Read accented letters as plain ones.")
    ] = False
    alphabet: Annotated[str, option("NAME_OR_FILE", _ALPHABET)] = ENGLISH.name

    @cached_property
    def letters(self) -> Alphabet:
        return load_alphabet(self.alphabet)

    def load(self) -> WordList:
        return load_words(self.words, fold_accents=self.fold_accents, alphabet=self.letters)

    def read_patterns(self, file: str, keep: Sequence[str] = ()) -> PatternFile:
        return read_patterns(file, fold_accents=self.fold_accents, alphabet=self.letters, keep=keep)

    def files_read(self) -> list[tuple[str, str | None]]:
        """Each option that may name a file, with its value."""
        return [("--words", self.words or default_source()), ("--alphabet", self.alphabet)]

    def row(self, text: str, length: int | None = None, noun: str = "pattern") -> str:
        """A typed pattern or fill, in its clean form."""
        text = self.letters.folded(text) if self.fold_accents else text
        return parse_pattern(text, length, noun, self.letters)

    def patterns(self, typed: list[str] | None, file: str | None) -> Iterator[str]:
        """The typed patterns, then the file's. Its first is read now, so a bad file fails fast."""
        patterns = []
        for number, text in enumerate(typed or [], 1):
            try:
                patterns.append(self.row(text))
            except InputError as error:
                raise InputError(f"{abbreviate(text)!r} (pattern {number}): {error}") from None
        read = iter(()) if file is None else self.read_patterns(file)
        return chain(patterns, list(islice(read, 1)), read)


@dataclass(frozen=True)
class ScoringOptions(WordOptions):
    scoring: Annotated[
        str, option("NAME", f"What a word is worth: {', '.join(FORMULAS)} or FILE.py:FUNCTION.")
    ] = course_score.name
    ban: Annotated[
        list[str] | None, option("WORD_OR_FILE", "Forbid a word, or a file's words. Repeatable.")
    ] = None

    @cached_property
    def banned(self) -> frozenset[str]:
        return read_bans(self.ban or [], self.fold_accents, self.letters)

    def rules(self) -> Rules:
        return Rules(scoring=self.scoring, banned=self.banned, alphabet=self.letters)

    def load(self) -> WordList:
        words = super().load()
        note_idle_bans(self.banned, words)
        return words

    def files_read(self) -> list[tuple[str, str | None]]:
        bans = [("--ban", ban) for ban in self.ban or []]
        return [*super().files_read(), ("--scoring", file_in(self.scoring)), *bans]

    def flags(self, words: WordList) -> list[str]:
        """The options again, for a command that repeats this one."""
        flags = ["--words", words.name, "--scoring", self.scoring]
        flags += [part for ban in self.ban or [] for part in ("--ban", ban)]
        flags += ["--alphabet", self.alphabet] * (self.letters != ENGLISH)
        return flags + ["--fold-accents"] * self.fold_accents


@dataclass(frozen=True)
class RuleOptions(ScoringOptions):
    minlen: arg.Minlen = Rules.minlen
    maxlen: arg.Maxlen = Rules.maxlen

    def rules(self) -> Rules:
        return Rules(self.minlen, self.maxlen, self.scoring, self.banned, self.letters)


_Lists = Annotated[
    list[str] | None, option("NAME_OR_FILE", "A word list. Repeat it to sweep lists.")
]


def _list(help: str) -> Any:
    return option("N[,N...]", help)


@dataclass(frozen=True)
class SweepOptions(ScoringOptions):
    words: _Lists = None  # type: ignore[assignment]
    rounds: arg.Rounds = Settings.rounds
    patlen: Annotated[str, _list("Cells to a pattern.")] = str(Settings.patlen)
    mb: Annotated[str, _list("The longest run of blanks.")] = str(Settings.mb)
    bp: Annotated[str, _list("The per cent chance that a run goes on.")] = str(Settings.bp)
    minlen: Annotated[str, _list("The shortest word allowed.")] = str(Rules.minlen)
    maxlen: Annotated[str, _list("The longest word allowed.")] = str(Rules.maxlen)

    def files_read(self) -> list[tuple[str, str | None]]:
        return [file for each in self._by_list() for file in each.files_read()]

    def combinations(self) -> list[Combination]:
        """Load the word lists, and return every setting that is to be run."""
        values = {name: getattr(self, name) for name in ("minlen", "maxlen", "patlen", "mb", "bp")}
        lists = [each.load() for each in self._by_list()]
        return sweep(self.rules(), self.rounds, words=lists, **values)

    def _by_list(self) -> list[ScoringOptions]:
        others = self.fold_accents, self.alphabet, self.scoring, self.ban
        options = [
            ScoringOptions(name or None, *others) for name in dict.fromkeys(self.words or [""])
        ]
        for each in options:  # A file of bans may be a pipe, which can be read only once.
            vars(each).update(letters=self.letters, banned=self.banned)
        return options


@dataclass(frozen=True)
class SideRuleOptions(SideRules):
    no_repeats: arg.NoRepeats = False
    tiles: arg.Tiles = None
