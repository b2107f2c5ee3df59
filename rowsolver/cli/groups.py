"""Groups of options that several commands take together.

A group is a dataclass whose fields are options, and whose methods turn them into what the library
needs: a word list, rules or patterns. A command has one parameter of the group's type, and
`with_groups` shows typer each option in its place.

    WordOptions     The word list and its alphabet.
    ScoringOptions  Those, with the scoring and the banned words.
    RuleOptions     Those, with the lengths that a word may have.
    SweepOptions    As RuleOptions, with the seeded patterns' settings. Most may be lists.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property, wraps
from inspect import Parameter, Signature, signature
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


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Return the command, with each parameter whose type is a group replaced by its options."""
    groups, flat = dict[str, Any](), list[Parameter]()
    for name, parameter in signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flat += signature(groups[name]).parameters.values()
        else:
            flat.append(parameter)

    @wraps(command)
    def gathered(**options: Any) -> None:
        for name, group in groups.items():
            options[name] = group(*(options.pop(field.name) for field in fields(group)))
        command(**options)

    # Only among keywords may a parameter without a default follow one that has a default.
    keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in flat]
    gathered.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in flat}
    return gathered


@dataclass(frozen=True)
class WordOptions:
    """The options that choose the word list, and say how words and patterns are spelt."""

    words: Annotated[
        str | None, option("NAME_OR_FILE", "The word list: see `rowsolver words list`.")
    ] = None
    fold_accents: Annotated[
        bool, flag("--fold-accents", "Read accented letters as plain ones.")
    ] = False
    alphabet: Annotated[
        str,
        option(
            "NAME_OR_FILE",
            f"The letters, their values and the bag: {', '.join(NAMES)}, or a table of your own.",
        ),
    ] = ENGLISH.name

    @cached_property
    def letters(self) -> Alphabet:
        """The alphabet that --alphabet names."""
        return load_alphabet(self.alphabet)

    def load(self) -> WordList:
        """Read the word list."""
        return self._load_list(self.words)

    def _load_list(self, source: str | None) -> WordList:
        return load_words(source, fold_accents=self.fold_accents, alphabet=self.letters)

    def _list_sources(self) -> list[str | None]:
        """Return each value of --words. None stands for the default list."""
        return [self.words]

    def files_read(self) -> list[tuple[str, str | None]]:
        """Return each option that may name a file, with its value, for `require_apart`."""
        lists = [("--words", source or default_source()) for source in self._list_sources()]
        return [*lists, ("--alphabet", self.alphabet)]

    def row(self, text: str, length: int | None = None, noun: str = "pattern") -> str:
        """Return a typed pattern or fill in its clean form. `parse_pattern` explains the rest."""
        text = self.letters.folded(text) if self.fold_accents else text
        return parse_pattern(text, length, noun, self.letters)

    def read_patterns(self, file: str, keep: Sequence[str] = ()) -> PatternFile:
        """Open a file of patterns. `keep` names other columns to carry to the output."""
        return read_patterns(file, fold_accents=self.fold_accents, alphabet=self.letters, keep=keep)

    def patterns(self, typed: list[str] | None, file: str | None) -> Iterator[str]:
        """Return the typed patterns, and then those of the file, if there is one."""
        patterns = []
        for number, text in enumerate(typed or [], 1):
            try:
                patterns.append(self.row(text))
            except InputError as error:
                raise InputError(f"{abbreviate(text)!r} (pattern {number}): {error}") from None
        read = () if file is None else self.read_patterns(file)
        patterns += islice(read, 1)  # So a bad file fails now, before any work is done.
        return chain(patterns, read)


@dataclass(frozen=True)
class ScoringOptions(WordOptions):
    """The word list, what each word is worth, and which words are banned."""

    scoring: Annotated[
        str, option("NAME", f"What a word is worth: {', '.join(FORMULAS)} or FILE.py:FUNCTION.")
    ] = course_score.name
    ban: Annotated[
        list[str] | None, option("WORD_OR_FILE", "Forbid a word, or a file's words. Repeatable.")
    ] = None

    @cached_property
    def banned(self) -> frozenset[str]:
        """The words that --ban names. A file of them may be a pipe, so it is read only once."""
        return read_bans(self.ban or [], self.fold_accents, self.letters)

    def rules(self) -> Rules:
        """Return the rules that the options ask for."""
        return Rules(scoring=self.scoring, banned=self.banned, alphabet=self.letters)

    def _load_list(self, source: str | None) -> WordList:
        words = super()._load_list(source)
        note_idle_bans(self.banned, words)
        return words

    def files_read(self) -> list[tuple[str, str | None]]:
        bans = [("--ban", ban) for ban in self.ban or []]
        return [*super().files_read(), ("--scoring", file_in(self.scoring)), *bans]

    def flags(self, words: WordList) -> list[str]:
        """Return the options as they would be typed, to repeat a result with this word list."""
        flags = ["--words", words.name, "--scoring", self.scoring]
        for ban in self.ban or []:
            flags += ["--ban", ban]
        if self.letters != ENGLISH:
            flags += ["--alphabet", self.alphabet]
        if self.fold_accents:
            flags += ["--fold-accents"]
        return flags


@dataclass(frozen=True)
class RuleOptions(ScoringOptions):
    """The word list, and all the rules for a row."""

    minlen: arg.Minlen = Rules.minlen
    maxlen: arg.Maxlen = Rules.maxlen

    def rules(self) -> Rules:
        return Rules(self.minlen, self.maxlen, self.scoring, self.banned, self.letters)


_NUMBERS = "N[,N...]"


@dataclass(frozen=True)
class SweepOptions(ScoringOptions):
    """The word lists, rules and settings of a job that runs every combination of them."""

    words: Annotated[
        list[str] | None, option("NAME_OR_FILE", "A word list. Repeat it to sweep lists.")
    ] = None  # type: ignore[assignment]
    rounds: arg.Rounds = Settings.rounds
    patlen: Annotated[str, option(_NUMBERS, "Cells to a pattern.")] = str(Settings.patlen)
    mb: Annotated[str, option(_NUMBERS, "The longest run of blanks.")] = str(Settings.mb)
    bp: Annotated[str, option(_NUMBERS, "The per cent chance that a run goes on.")] = str(
        Settings.bp
    )
    minlen: Annotated[str, option(_NUMBERS, "The shortest word allowed.")] = str(Rules.minlen)
    maxlen: Annotated[str, option(_NUMBERS, "The longest word allowed.")] = str(Rules.maxlen)

    def _list_sources(self) -> list[str | None]:
        return [name or None for name in dict.fromkeys(self.words or [""])]

    def combinations(self) -> list[Combination]:
        """Load the word lists, and return every setting that is to be run."""
        values = {name: getattr(self, name) for name in ("minlen", "maxlen", "patlen", "mb", "bp")}
        rules, lists = self.rules(), [*map(self._load_list, self._list_sources())]
        return sweep(rules, self.rounds, words=lists, **values)


@dataclass(frozen=True)
class SideRuleOptions(SideRules):
    """The side rules as options. It is a `SideRules` itself, so a command can pass it on."""

    no_repeats: Annotated[bool, flag("--no-repeats", "Side rule: no word twice.")] = False
    tiles: Annotated[
        str | None,
        option(
            "SPEC", "Side rule: blanks take only these tiles, as in 'aeeinrst??', or 'scrabble'."
        ),
    ] = None
