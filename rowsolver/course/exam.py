"""The rounds that every hand-in plays, and scoring its answers outside its own process."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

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
    """All that decides a mark, apart from the hand-in. `patterns` replace the seeded ones."""

    patterns: tuple[str, ...] | None = None

    @staticmethod
    def of_the_course(words: WordList, rules: Rules, seed: int, settings: Settings) -> "Paper":
        allowance = Allowance(limits.HAND_IN_SECONDS, limits.HAND_IN_MEGABYTES)
        return Paper(words, rules, seed, settings, allowance)

    def __post_init__(self) -> None:
        most = min(limits.EXAM_ROUNDS, limits.EXAM_CELLS // self.settings.patlen)
        most = limits.EXAM_ROUNDS if self.patterns else most
        limits.require_between("rounds", self.settings.rounds, 1, most)


class Judge:
    """Scores answers on one word list."""

    def __init__(self, words: WordList, rules: Rules) -> None:
        self.engines = Engines(words, rules)
        self.referee = self.engines.vocabulary.referee

    def round(self, best: Fill, answer: Answer) -> Round:
        if isinstance(answer, Trouble):
            return Round(best, None, 0, answer.cause)
        ruling = self.referee.check(best.pattern, answer)
        played = Round(best, answer, ruling.score, ruling.reason, ruling.position)
        if ruling.legal and played.is_lost:
            given = self.engines.vocabulary.as_fill(best.pattern, answer)
            return replace(played, overlooked=cause_of_loss(given, best))
        return played


class Exam:
    """A paper's patterns, with their optimal and their greedy fills."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.judge = Judge(paper.words, paper.rules)
        self.engines = self.judge.engines
        counts = count_letters(paper.rules.in_range(paper.words), alphabet := paper.rules.alphabet)
        self.patterns = paper.patterns or (
            *seeded_patterns(paper.seed, counts, paper.settings, alphabet),
        )
        self.best = [self._best(pattern) for pattern in self.patterns]
        self.optimum = sum(fill.score for fill in self.best)
        self.greedy = sum(self.engines.dp.solve(pattern, True).score for pattern in self.patterns)

    def _best(self, pattern: str) -> Fill:
        try:
            return self.engines.dp.solve(pattern)
        except NoLegalFill as error:
            raise InputError(f"{abbreviate(pattern)} cannot be a round: it has {error}") from None

    def __str__(self) -> str:
        return f"Seed {self.paper.seed}, " * (not self.paper.patterns) + self.without_seed

    @property
    def without_seed(self) -> str:
        """For students: the seed may be used again."""
        given = counted(len(self.patterns), "given pattern")
        rounds = given if self.paper.patterns else self.paper.settings
        return f"{rounds}; the optimum is {self.optimum}, and greedy gets {self.greedy}"

    def summary(self) -> dict[str, object]:
        """The paper as JSON. Results are comparable only where this is the same."""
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
        if example.lengths is None:
            return self.paper.rules
        return replace(self.paper.rules, minlen=example.lengths[0], maxlen=example.lengths[1])

    def judge_of(self, example: Example) -> Judge:
        if example.words is None:
            return self.judge
        return Judge(
            WordList(example.words, alphabet=self.paper.rules.alphabet), self.rules_of(example)
        )

    def counterexample(self, example: Example, answer: Answer) -> Counterexample:
        judge = self.judge_of(example)
        best = judge.engines.dp.solve(example.patterns[-1])
        return Counterexample(example, answer, judge.round(best, answer))

    def grade(self, hand_in: HandIn, transcript: Transcript) -> Grade:
        rounds = tuple(map(self.judge.round, self.best, transcript.answers))
        smallest = transcript.smallest_loss and self.counterexample(*transcript.smallest_loss)
        return Grade(hand_in, transcript, rounds, smallest, self.optimum)


def _digest(words: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(words).encode()).hexdigest()[:16]
