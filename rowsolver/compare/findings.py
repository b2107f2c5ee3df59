"""What a study found. Every figure here is worked out from the study's records.

A figure uses each row that can tell it, and is None if no row can. A time that a limit cut short is
still a lower bound, so a figure that includes one says "at least". All times are CPU times.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat
from operator import methodcaller
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Any

from rowsolver.files.columns import Estimate, Table, counted, duration
from rowsolver.files.wordlist import WordList
from rowsolver.machine.intervals import Z, student
from rowsolver.pages import write_report
from rowsolver.pages.breakdown import Breakdown, Swept
from rowsolver.scoring import shortfall

# The typical value of some times or ratios, with its 95% interval.

FEWEST_ROWS = 6  # Below this, not even the lowest and highest hold the median 95 times in 100.


def median_of(values: Sequence[float]) -> Estimate:
    """Return the median. Its interval lies between two of the values, as the sign test has it."""
    ordered, count = sorted(values), len(values)
    if count < FEWEST_ROWS:
        return Estimate(median(ordered))
    outside = max(0, math.floor((count - 1 - Z * math.sqrt(count)) / 2))
    return Estimate(median(ordered), ordered[outside], ordered[-1 - outside])


def geometric_mean_of(values: Sequence[float]) -> Estimate:
    """Return the geometric mean. Its interval is Student's, on the logarithms."""
    logs = [*map(math.log, values)]
    middle = math.exp(fmean(logs))
    if len(logs) < FEWEST_ROWS:
        return Estimate(middle)
    factor = math.exp(student(len(logs) - 1) * stdev(logs) / math.sqrt(len(logs)))
    return Estimate(middle, middle / factor, middle * factor)


VERDICTS = ("agree", "disagree", "inconclusive")
AT_LEAST, AT_MOST = "at least ", "at most "
SOLVING, BUILDING = "solving alone", "building"  # These are the two parts of CP-SAT's time.
PRICED = (
    "The priced model gets its words, prices and first fill from our DP, and most of its time is "
    "DP's. It is neither a rival nor an independent check."
)
_PARTS = {SOLVING: "solving_seconds", BUILDING: "building_seconds"}
_WORK = ("variables", "constraints", "branches", "conflicts")

Columns = dict[str, Callable[["Sample"], object]]


class Sample:
    """The records of one setting, as columns. `own` are the names of the user's engines."""

    def __init__(self, own: Sequence[str]) -> None:
        self.own, self.columns = own, defaultdict[str, list[Any]](list)
        engines = ["dp", "cpsat", "greedy", "without_rules", *own]
        self._kept = {"verdict", "model", "relaxation", *_WORK, *_PARTS.values()}
        self._kept |= {
            e + part for e in engines for part in ("", "_cpu_seconds", "_cut_off", "_fault")
        }

    def add(self, record: Mapping[str, Any]) -> None:
        for name in self._kept & record.keys():
            self.columns[name].append(record[name])
        proved = (record[name] for name in ("dp", "cpsat") if not record[f"{name}_cut_off"])
        self.columns["optimum"].append(next(proved, None))

    def known(self, *names: str) -> list[Any]:
        """Return these fields of each row that has them all. One that no record has is False."""
        rows = zip(*(self.columns.get(name, repeat(False)) for name in names), strict=False)
        return [row for row in rows if None not in row] if self.rows else []

    def total(self, name: str) -> Any:
        """Return the sum of a field over the rows that have it."""
        return sum(filter(None, self.columns.get(name, ())))

    @property
    def rows(self) -> int:
        return len(self.columns["verdict"])

    @property
    def plain(self) -> str:
        """The name of the DP that obeyed no side rules, as greedy and the user's engines do not."""
        return (
            "dp"
            if self.columns.get("without_rules_cpu_seconds", [None])[0] is None
            else "without_rules"
        )

    def time(self, name: str) -> Estimate | None:
        """Return the median milliseconds of an engine, or of a part of CP-SAT's work."""
        rows = self.known(*_time_fields(name))
        return _hedged(
            median_of, [1000 * seconds for seconds, _ in rows], any(cut for _, cut in rows)
        )

    def time_text(self, name: str) -> str | None:
        return (found := self.time(name)) and found.hedge + duration(found.value / 1000)

    def ratios(self, name: str) -> tuple[list[float], bool, bool]:
        """Return an engine's time over DP's on each row, and whether any is too low or too high.

        A ratio is too low if the engine was cut off, and too high if DP was. Where there are both
        kinds, only the rows that both finished can tell anything.
        """
        dp = self.plain if name in self.own else "dp"
        rows = self.known(*_time_fields(name), *_time_fields(dp))
        is_low, is_high = any(row[1] for row in rows), any(row[3] for row in rows)
        if is_low and is_high:
            rows, is_low, is_high = [row for row in rows if not (row[1] or row[3])], False, False
        return [max(row[0], 1e-9) / max(row[2], 1e-9) for row in rows], is_low, is_high

    def ratio(self, name: str) -> Estimate | None:
        return _hedged(median_of, *self.ratios(name))

    def ratio_text(self, name: str, average: Any = median_of, unit: str = "") -> str | None:
        """Return a ratio in words, which say so if it does not rest on all the rows."""
        ratios, is_low, is_high = self.ratios(name)
        ratio, rows = _hedged(average, ratios, is_low, is_high), len(ratios)
        where = f" on {counted(rows, 'row')}" if rows < self.rows else ""
        return ratio and ratio.spelt(unit) + where

    def median(self, field: str) -> Estimate | None:
        """Return the median of a measure of CP-SAT's work. A model's size is whole when cut off."""
        rows = self.known(field, "cpsat_cut_off")
        return _hedged(
            median_of, [n for n, _ in rows], field in _WORK[2:] and any(c for _, c in rows)
        )

    def score(self) -> Estimate | None:
        """Return the mean optimum of the rows for which it was proved."""
        optima = [best for [best] in self.known("optimum")]
        return Estimate(float(sum(optima) / len(optima))) if optima else None

    def lost(self, name: str) -> tuple[float, float, int]:
        """Return the points that an engine or the side rules lost, of how many, and the rows."""
        rows = self.known(self.plain, name)
        return sum(best - other for best, other in rows), sum(best for best, _ in rows), len(rows)

    def loss(self, name: str) -> Estimate | None:
        lost, whole, _ = self.lost(name)
        return Estimate(float(100 * lost / whole)) if whole else None

    def gap(self) -> Estimate | None:
        """Return by how many per cent the linear relaxation is above the optimum, on average."""
        rows = self.known("relaxation", "optimum")
        gaps = [100 * (bound - best) / abs(best) for bound, best in rows if best]
        return Estimate(max(0.0, sum(gaps) / len(gaps))) if gaps else None

    def times_to_finish(self, name: str) -> list[float]:
        """Return each row's seconds, or infinity if the engine did not reach a proof.

        One of the user's engines proves nothing, so it need only reach the optimum.
        """
        if name not in self.own:
            return [
                math.inf if is_cut else time for time, is_cut in self.known(*_time_fields(name))
            ]
        fields = self.plain, name, f"{name}_fault", f"{name}_cpu_seconds"
        rows = zip(*(self.columns[field] for field in fields), strict=True)
        return [
            math.inf if fault or shortfall(best or 0, own) else time
            for best, own, fault, time in rows
        ]


def _time_fields(name: str) -> tuple[str, str]:
    """Return the fields with a time, and with whether a limit cut that short."""
    if name in _PARTS:
        return _PARTS[name], "cpsat_cut_off"
    return f"{name}_cpu_seconds", f"{name}_cut_off"


def _hedged(
    average: Callable[[list[float]], Estimate],
    values: list[float],
    is_low: bool,
    is_high: bool = False,
) -> Estimate | None:
    hedge = AT_LEAST if is_low else AT_MOST if is_high else ""
    return average(values)._replace(hedge=hedge) if values else None


class Findings:
    """A study's records, by setting and by the row's length. No ratio is pooled over those."""

    def __init__(self, lists: Sequence[WordList], own: Sequence[str] = ()) -> None:
        self._lists, self._own, self.total = lists, own, Sample(own)
        self._rivals = ["cpsat", SOLVING, *own]  # Each has a ratio to DP.
        self._settings: dict[tuple[tuple[str, int | str], ...], dict[int, Sample]] = {}

    def add(self, swept: Swept, record: Mapping[str, Any]) -> None:
        """Add one row's record. `swept` has the values of the settings that differ in the study."""
        by_length = self._settings.setdefault((*swept.items(), ("model", record["model"])), {})
        if (length := record["patlen"]) not in by_length:
            by_length[length] = Sample(self._own)
        for sample in (self.total, by_length[length]):
            sample.add(record)

    @property
    def breakdown(self) -> Breakdown[Sample]:
        groups = [
            (dict(setting, patlen=length), by_length[length])
            for setting, by_length in self._settings.items()
            for length in sorted(by_length)
        ]
        return Breakdown(groups, self._lists)

    @property
    def _losers(self) -> dict[str, str]:
        """All that loses points against the plain optimum, by its name and by its field."""
        first = {"greedy": "greedy"} if self.total.plain == "dp" else {"the side rules": "optimum"}
        return first | {name: name for name in self._own}

    def sentences(self) -> Iterator[str]:
        """Yield what holds for the whole study. A sweep has its ratios in the `table`."""
        total, verdicts = self.total, Counter(self.total.columns.get("verdict", ()))
        yield ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in VERDICTS) + "."
        names = {"cpsat": "CP-SAT", SOLVING: "CP-SAT's solving alone"}
        for name in () if self.breakdown.swept else self._rivals:
            if middle := total.ratio_text(name, unit=" times"):
                dp = "DP without the rules" if name in self._own and total.plain != "dp" else "DP"
                mean = total.ratio_text(name, geometric_mean_of, " times")
                yield (
                    f"{dp} was {middle} as fast as {names.get(name, name)} on the median row, "
                    f"and {mean} by the geometric mean."
                )
        for name in ("dp", "cpsat", *self._own):
            if rows := total.total(f"{name}_cut_off"):
                yield f"A limit cut {name} off on {counted(rows, 'row')}."
        for name, field in self._losers.items():
            if loss := total.loss(field):
                lost, _, rows = total.lost(field)
                told = f"{counted(float(lost), 'point')} ({loss.value:.1f}%)"
                if field == "optimum":
                    yield f"The side rules cost {told} on {counted(rows, 'proved row')}."
                else:
                    failed = sum(map(bool, total.columns.get(f"{name}_fault", ())))
                    told += f", and failed on {counted(failed, 'row')}" if failed else ""
                    yield f"{'Greedy' if name == 'greedy' else name} lost {told}."
        if "priced" in total.columns["model"]:
            yield PRICED
        if self._own and total.plain != "dp":
            yield "Your own engines play without the side rules."

    def table(self) -> Table:
        """Return the main figures of each setting."""
        columns: Columns = {
            "rows": lambda sample: f"{sample.rows:,}",
            "agree": lambda sample: f"{sample.columns['verdict'].count('agree'):,}",
            "score": _column(Sample.score, "{:,.1f}"),
        }
        columns |= {name: methodcaller("time_text", name) for name in ("dp", "cpsat", *self._own)}
        columns |= {f"{name} / dp": methodcaller("ratio_text", name) for name in self._rivals}
        columns["variables"] = _column(methodcaller("median", "variables"), "{:,.0f}")
        for name, field in self._losers.items():
            columns[f"lost by {name}"] = _column(methodcaller("loss", field), "{:.1f}%")
        return self.breakdown.table(columns)

    def details(self) -> list[Table]:
        """Return two more tables for the report: CP-SAT's work, and the geometric means."""
        work: Columns = {name: methodcaller("time_text", name) for name in (BUILDING, SOLVING)}
        work |= {name: _column(methodcaller("median", name), "{:,.0f}") for name in _WORK}
        work["relaxation"] = _column(Sample.gap, "{:.2f}% above")
        means = {
            f"{n} / dp": methodcaller("ratio_text", n, geometric_mean_of) for n in self._rivals
        }
        return [self.breakdown.table(work), self.breakdown.table(means)]

    def write_report(self, path: Path, about: Sequence[str]) -> None:
        """Write the page, or its first chart. `about` says how the study was run."""
        from rowsolver.pages.charts import shares

        breakdown = self.breakdown
        colours = [
            "dp",
            "cpsat",
            "greedy",
            SOLVING,
            *self._own,
            "the side rules",
            *_WORK,
            "optimum",
        ]

        def chart(up: str, method: str, names: Sequence[str]) -> Any:
            measures = {name: methodcaller(method, name) for name in names}
            return breakdown.chart(up, measures, colours, log=True)

        proved = defaultdict[tuple[str, str], list[float]](list)
        for swept, sample in breakdown.groups:
            model = f", model {swept['model']}" if "model" in breakdown.swept else ""
            for name in ("dp", "cpsat", *self._own):
                proved[name, model if name == "cpsat" else ""] += sample.times_to_finish(name)
        losses = {name: methodcaller("loss", field) for name, field in self._losers.items()}
        is_loose = any((gap := sample.gap()) and gap.value > 1e-4 for _, sample in breakdown.groups)
        charts = {
            "time": chart("milliseconds for a row", "time", ["dp", *self._rivals]),
            "ratio": chart("times as long as DP", "ratio", self._rivals),
            "proved": self.total.rows > 1
            and shares(proved, colours, "milliseconds", "per cent of rows proved"),
            "score": breakdown.chart("mean score of a row", {"optimum": Sample.score}, colours),
            "loss": breakdown.chart("per cent lost", losses, colours),
            "size": chart("size of the model", "median", _WORK[:2]),
            "gap": is_loose
            and breakdown.chart("per cent above the optimum", {"cpsat": Sample.gap}, colours),
        }
        main = charts["time"] or charts["proved"]
        write_report(path, main, "comparison.html", findings=self, charts=charts, about=about)


def _column(measure: Callable[[Sample], Estimate | None], form: str) -> Callable[[Sample], object]:
    """Return a column of a table that shows a measure without its interval."""
    return lambda sample: (found := measure(sample)) and found.hedge + form.format(found.value)
