"""The rounds that every hand-in plays, and scoring its answers.

The settings decide the patterns, and our own solver finds the best fill of each. Answers are scored
here, by the referee, and never in the hand-in's process, where it could change the scoring.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache

from rowsolver import limits
from rowsolver.alphabet import ENGLISH
from rowsolver.course.results import Counterexample, Example, Grade, HandIn, Round, Transcript
from rowsolver.engines import Engines
from rowsolver.errors import InputError, NoLegalFill
from rowsolver.explain import cause_of_loss
from rowsolver.files.columns import counted
from rowsolver.files.wordlist import WordList
from rowsolver.fill import Fill
from rowsolver.patterns import abbreviate
from rowsolver.rules import Rules
from rowsolver.running.answers import Answer, Trouble
from rowsolver.running.driver import Allowance, Tester
from rowsolver.seeded import Settings, count_letters, seeded_patterns


@dataclass(frozen=True)
class Paper(Tester):
    """All that decides a total, apart from the hand-in. `patterns` replace the seeded ones."""

    patterns: tuple[str, ...] | None = None

    @staticmethod
    def of_the_course(words: WordList, rules: Rules, seed: int, settings: Settings) -> "Paper":
        """Return these settings, with the time and memory that the course allows."""
        allowance = Allowance(limits.HAND_IN_SECONDS, limits.HAND_IN_MEGABYTES)
        return Paper(words, rules, seed, settings, allowance)

    def __post_init__(self) -> None:
        most = limits.EXAM_ROUNDS
        if not self.patterns:
            most = min(most, limits.EXAM_CELLS // self.settings.patlen)
        limits.require_between("rounds", self.settings.rounds, 1, most)


class Judge:
    """Scores answers on one word list."""

    def __init__(self, words: Iterable[str], rules: Rules) -> None:
        self.engines = Engines(words, rules)
        self.best_fill = cache(self.engines.dp.solve)

    def round(self, pattern: str, answer: Answer) -> Round:
        """Score a hand-in's answer to a pattern, and say why it lost any points that it lost."""
        best, vocabulary = self.best_fill(pattern), self.engines.vocabulary
        if isinstance(answer, Trouble):
            return Round(best, None, 0, answer.cause)
        ruling = vocabulary.referee.check(pattern, answer)
        played = Round(best, answer, ruling.score, ruling.reason, ruling.position)
        if ruling.legal and played.is_lost:
            given = vocabulary.as_fill(pattern, answer)
            return replace(played, overlooked=cause_of_loss(given, best))
        return played

    def outcome(self, example: Example, answer: Answer) -> Counterexample:
        """Score a hand-in's answer to the last pattern of an example."""
        return Counterexample(example, answer, self.round(example.patterns[-1], answer))


class Exam(Judge):
    """The `patterns` of the graded run, with the `best` fill of each.

    `optimum` is the total of those fills, and `greedy` that of the greedy ones.
    """

    def __init__(self, paper: Paper) -> None:
        rules = paper.rules
        super().__init__(paper.words, rules)
        self.paper = paper
        counts = count_letters(rules.in_range(paper.words), rules.alphabet)
        self.patterns = paper.patterns or tuple(
            seeded_patterns(paper.seed, counts, paper.settings, rules.alphabet)
        )
        self.best: list[Fill] = []
        try:
            for pattern in self.patterns:
                self.best.append(self.best_fill(pattern))
        except NoLegalFill as error:
            raise InputError(f"{abbreviate(pattern)} cannot be a round: it has {error}") from None
        self.optimum = sum(fill.score for fill in self.best)
        self.greedy = sum(self.engines.dp.solve(each, greedy=True).score for each in self.patterns)

    def __str__(self) -> str:
        if self.paper.patterns:
            return self.without_seed
        return f"Seed {self.paper.seed}, {self.without_seed}"

    @property
    def without_seed(self) -> str:
        """A description for students. It leaves out the seed, which may be used again."""
        given = counted(len(self.patterns), "given pattern")
        rounds = given if self.paper.patterns else self.paper.settings
        return f"{rounds}; the optimum is {self.optimum}, and greedy gets {self.greedy}"

    def summary(self) -> dict[str, object]:
        """Return the settings as JSON. Two results can be compared only if these are equal."""
        paper, rules = self.paper, self.paper.rules
        return {
            "words": _digest(paper.words),
            "minlen": rules.minlen,
            "maxlen": rules.maxlen,
            "ban": _digest(sorted(rules.banned)),
            "scoring": rules.score.fingerprint,
            **({} if rules.alphabet == ENGLISH else {"alphabet": rules.alphabet.label}),
            "seed": paper.seed,
            **asdict(paper.settings),
            "input": paper.patterns and _digest(paper.patterns),
            "time-limit": paper.allowance.seconds,
            "memory-limit": paper.allowance.megabytes,
        }

    def rules_of(self, example: Example) -> Rules:
        """Return the rules under which an example is played."""
        if not example.lengths:
            return self.paper.rules
        minlen, maxlen = example.lengths
        return replace(self.paper.rules, minlen=minlen, maxlen=maxlen)

    def judge_of(self, example: Example) -> Judge:
        """Return a judge for the example's own words, or this one if it has none."""
        return self if example.words is None else Judge(example.words, self.rules_of(example))

    def grade(self, hand_in: HandIn, transcript: Transcript) -> Grade:
        """Score all that a hand-in answered."""
        rounds = tuple(map(self.round, self.patterns, transcript.answers))
        saved = transcript.smallest_loss
        smallest = saved and self.judge_of(saved[0]).outcome(*saved)
        return Grade(hand_in, transcript, rounds, smallest, self.optimum)


def _digest(words: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(words).encode()).hexdigest()[:16]
