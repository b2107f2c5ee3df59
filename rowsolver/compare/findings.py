"""What a study found: totals by setting and by size, in sentences and on a page."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from rowsolver.compare.comparer import Comparison
from rowsolver.compare.study import Case
from rowsolver.engines.base import Effort
from rowsolver.files.columns import counted, duration
from rowsolver.side_rules import SideRules

VERDICTS = ("agree", "disagree", "inconclusive")


class Tally:
    """Sums over some rows."""

    def __init__(self) -> None:
        self.rows = 0
        self.verdicts: Counter[str] = Counter()
        self.scores: defaultdict[str, float] = defaultdict(int)
        self.seconds: defaultdict[str, float] = defaultdict(int)
        self.effort: defaultdict[str, float] = defaultdict(int)
        self.rule_cost: float = 0
        self._costed: float = 0  # DP's total on the rows whose rule cost is known

    def add(self, result: Comparison) -> None:
        self.rows += 1
        self.verdicts[result.verdict] += 1
        for name, attempt in result.attempts.items():
            self.scores[name] += attempt.score or 0
            self.seconds[name] += attempt.seconds
        for name, amount in vars(result.cpsat.effort or Effort()).items():
            self.effort[name] += amount
        if result.rule_cost is not None:
            self.rule_cost += result.rule_cost
            self._costed += result.dp.score or 0

    @property
    def greedy_loss(self) -> float:
        return self.scores["dp"] - self.scores["greedy"]

    @property
    def greedy_per_cent(self) -> float:
        return float(100 * self.greedy_loss / (self.scores["dp"] or 1))

    @property
    def rule_per_cent(self) -> float:
        return float(100 * self.rule_cost / (self._costed or 1))


class Findings:
    def __init__(self, side_rules: SideRules) -> None:
        self.side_rules = side_rules
        self.total = Tally()
        self.by_setting: defaultdict[str, Tally] = defaultdict(Tally)
        self.by_size: defaultdict[int, Tally] = defaultdict(Tally)

    def add(self, case: Case, result: Comparison) -> None:
        setting, size = str(case.combination), len(case.pattern)
        for tally in (self.total, self.by_setting[setting], self.by_size[size]):
            tally.add(result)

    def sentences(self) -> Iterator[str]:
        total = self.total
        yield ", ".join(f"{total.verdicts[verdict]:,} {verdict}" for verdict in VERDICTS) + "."
        if total.seconds["dp"]:
            ratio = total.seconds["cpsat"] / total.seconds["dp"]
            yield f"DP was {ratio:,.0f} times as fast as CP-SAT."
        if total.scores["dp"]:
            points = counted(float(total.greedy_loss), "point")
            yield f"Greedy lost {points} ({total.greedy_per_cent:.1f}%)."
        if self.side_rules:
            yield (
                f"The side rules cost {counted(float(total.rule_cost), 'point')} "
                f"({total.rule_per_cent:.1f}%) on the proved rows. DP and greedy do not obey them."
            )

    def table(self) -> list[list[object]]:
        """Means for a row, at each setting."""
        sizes = ["variables", "constraints", "branches", "conflicts"]
        times = ["dp", "greedy", "building", "solving"]
        costs = ["greedy loses", *["rules cost"] * bool(self.side_rules)]
        rows: list[list[object]] = [["setting", "rows", "agree", *times, *sizes, *costs]]
        for setting, tally in self.by_setting.items():
            seconds = [tally.seconds.get(name) or tally.effort[f"{name}_seconds"] for name in times]
            losses = [tally.greedy_per_cent, tally.rule_per_cent][: len(costs)]
            rows.append(
                [
                    *(setting or "all", f"{tally.rows:,}", f"{tally.verdicts['agree']:,}"),
                    *(duration(each / tally.rows) for each in seconds),
                    *(f"{tally.effort[name] / tally.rows:,.0f}" for name in sizes),
                    *(f"{loss:.1f}%" for loss in losses),
                ]
            )
        return rows

    def html(self, about: str) -> str:
        from rowsolver.pages import render

        def by_size(figure: Callable[[Tally], float]) -> dict[int, float]:
            return {size: figure(tally) for size, tally in sorted(self.by_size.items())}

        def time(engine: str) -> dict[int, float]:
            return by_size(lambda tally: 1000 * tally.seconds[engine] / tally.rows)

        def effort(name: str, unit: int = 1) -> dict[int, float]:
            return by_size(lambda tally: unit * tally.effort[name] / tally.rows)

        times = {name: time(name) for name in ("dp", "cpsat", "greedy")}
        times["cpsat, building alone"] = effort("building_seconds", 1000)
        losses = {"by greedy": by_size(lambda tally: tally.greedy_per_cent)}
        if self.side_rules:
            losses["to the side rules"] = by_size(lambda tally: tally.rule_per_cent)
        sizes = {name: effort(name) for name in ("variables", "constraints")}
        lines = {"times": times, "sizes": sizes, "losses": losses}
        return render("comparison.html", about=about, findings=self, **lines)
