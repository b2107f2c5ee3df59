"""What a study found, as sentences, tables and charts. All is worked out from the study's records.

The records of one setting are a `Sample`, whose methods are the *measures* that can be taken of it,
such as an engine's median time. `Findings` has a sample for each setting and one for the whole
study, and chooses which measures to show.

A measure uses each row that can tell it, and is None if no row can. A time that a limit cut short
is still a lower bound, so a measure that includes one says "at least". All times are CPU times.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product, zip_longest
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Any

from rowsolver.files.columns import Estimate, Table, counted, duration
from rowsolver.files.wordlist import WordList
from rowsolver.machine.measuring import Z, student_t
from rowsolver.pages import write_report
from rowsolver.pages.breakdown import Breakdown, Swept
from rowsolver.scoring import shortfall

FEWEST_ROWS = 6  # Below this, not even the lowest and highest hold the median 95 times in 100.
SOLVING, BUILDING = "solving alone", "building"  # These are the two parts of CP-SAT's time.
SIDE_RULES = "the side rules"  # They lose points against the plain optimum, as greedy does.
_PARTS = {SOLVING: "solving_seconds", BUILDING: "building_seconds"}
_SIZES = ["variables", "constraints"]
_WORK = [*_SIZES, "branches", "conflicts"]

Average = Callable[[list[float]], Estimate]


def median_of(values: Sequence[float]) -> Estimate:
    """Return the median. Its 95% interval lies between two of the values, by the sign test."""
    ordered = sorted(values)
    count = len(values)
    if count < FEWEST_ROWS:
        return Estimate(median(ordered))
    outside = max(0, math.floor((count - 1 - Z * math.sqrt(count)) / 2))
    return Estimate(median(ordered), ordered[outside], ordered[-1 - outside])


def geometric_mean_of(values: Sequence[float]) -> Estimate:
    """Return the geometric mean. Its 95% interval is Student's, on the logarithms."""
    logs = [*map(math.log, values)]
    middle = math.exp(fmean(logs))
    if len(logs) < FEWEST_ROWS:
        return Estimate(middle)
    factor = math.exp(student_t(len(logs) - 1) * stdev(logs) / math.sqrt(len(logs)))
    return Estimate(middle, middle / factor, middle * factor)


class Sample:
    """The records of one setting, kept as columns.

    `own` has the names of the user's engines. `plain` is the name of the DP that obeyed no side
    rules, with which those and greedy are compared.
    """

    def __init__(self, own: Sequence[str], plain: str) -> None:
        self.own = own
        self.plain = plain
        self.columns = defaultdict[str, list[Any]](list)
        # A study may have a million rows, so only the fields that some measure needs are kept.
        engines = ["dp", "cpsat", "greedy", "without_rules", *own]
        self._kept = {*map("".join, product(engines, ["", "_cpu_seconds", "_cut_off", "_fault"]))}
        self._kept |= {"verdict", "model", "relaxation", *_WORK, *_PARTS.values()}

    def add(self, record: Mapping[str, Any]) -> None:
        """Add a row. It gets one more field, `optimum`, which is its score if that was proved."""
        for field in self._kept & record.keys():
            self.columns[field].append(record[field])
        proved = (record[name] for name in ("dp", "cpsat") if not record[f"{name}_cut_off"])
        self.columns["optimum"].append(next(proved, None))

    @property
    def rows(self) -> int:
        """The number of rows."""
        return len(self.columns["verdict"])

    def total(self, field: str) -> Any:
        """Return the sum of a field over the rows that have it."""
        return sum(filter(None, self.columns[field]))

    def known(self, *fields: str) -> list[Any]:
        """Return these fields of each row that has them all. One that no record has is False."""
        rows = zip_longest(*map(self.columns.__getitem__, fields), fillvalue=False)
        return [row for row in rows if None not in row]

    def median(self, name: str) -> Estimate | None:
        """Return the median of a count of CP-SAT's. A model's size is whole even when cut off."""
        rows = self.known(name, "cpsat_cut_off")
        is_low = name not in _SIZES and any(is_cut for _, is_cut in rows)
        return _hedged(median_of, [count for count, _ in rows], is_low)

    def time(self, name: str) -> Estimate | None:
        """Return the median milliseconds of an engine, or of a part of CP-SAT's work."""
        rows = self.known(*_time_fields(name))
        is_low = any(is_cut for _, is_cut in rows)
        return _hedged(median_of, [1000 * seconds for seconds, _ in rows], is_low)

    def time_text(self, name: str) -> str | None:
        """Return that time in a unit that suits it."""
        time = self.time(name)
        return time and time.hedge + duration(time.value / 1000)

    def ratios(self, name: str) -> tuple[list[float], bool, bool]:
        """Return an engine's time over DP's on each row, and whether any is too low or too high.

        A ratio is too low if the engine was cut off, and too high if DP was. Where there are both
        kinds, only the rows that both finished can tell anything.
        """
        dp = self.plain if name in self.own else "dp"
        rows = self.known(*_time_fields(name), *_time_fields(dp))
        is_low = any(is_cut for _, is_cut, _, _ in rows)
        is_high = any(dp_is_cut for *_, dp_is_cut in rows)
        is_mixed = is_low and is_high
        ratios = [
            max(seconds, 1e-9) / max(dp_seconds, 1e-9)
            for seconds, is_cut, dp_seconds, dp_is_cut in rows
            if not (is_mixed and (is_cut or dp_is_cut))
        ]
        return ratios, is_low, is_high

    def ratio(self, name: str) -> Estimate | None:
        """Return the median of an engine's `ratios`."""
        return _hedged(median_of, *self.ratios(name))

    def ratio_text(self, name: str, average: Average = median_of, unit: str = "") -> str | None:
        """Return an average of those ratios in words, which say so if it leaves rows out."""
        ratios, *errors = self.ratios(name)
        ratio = _hedged(average, ratios, *errors)
        where = f" on {counted(len(ratios), 'row')}" if len(ratios) < self.rows else ""
        return ratio and ratio.spelt(unit) + where

    def score(self) -> Estimate | None:
        """Return the mean optimum of the rows for which it was proved."""
        optima = [best for [best] in self.known("optimum")]
        return Estimate(float(sum(optima) / len(optima))) if optima else None

    def lost(self, name: str) -> tuple[float, float, int]:
        """Return the points that an engine or the side rules lost, of how many, and the rows."""
        rows = self.known(self.plain, "optimum" if name == SIDE_RULES else name)
        return sum(best - other for best, other in rows), sum(best for best, _ in rows), len(rows)

    def loss(self, name: str) -> Estimate | None:
        """Return those points as a percentage of the plain optimum."""
        lost, whole, _ = self.lost(name)
        return Estimate(float(100 * lost / whole)) if whole else None

    def gap(self) -> Estimate | None:
        """Return by how many per cent the linear relaxation is above the optimum, on average."""
        rows = self.known("relaxation", "optimum")
        gaps = [100 * (bound - best) / abs(best) for bound, best in rows if best]
        return Estimate(max(0.0, fmean(gaps))) if gaps else None

    def times_to_finish(self, name: str) -> list[float]:
        """Return each row's seconds, or infinity if the engine did not reach a proof.

        One of the user's engines proves nothing, so it need only reach the optimum.
        """
        times, failures = map(self.columns.__getitem__, _time_fields(name))
        if name in self.own:
            fields = map(self.columns.__getitem__, [self.plain, name, f"{name}_fault"])
            rows = zip(*fields, strict=True)
            failures = [fault or shortfall(best or 0, score) for best, score, fault in rows]
        return [math.inf if failed else time for time, failed in zip(times, failures, strict=True)]


def _time_fields(name: str) -> tuple[str, str]:
    """Return the field with an engine's time, and the one that says if a limit cut that short."""
    if name in _PARTS:
        return _PARTS[name], "cpsat_cut_off"
    return f"{name}_cpu_seconds", f"{name}_cut_off"


def _hedged(
    average: Average, values: list[float], is_low: bool, is_high: bool = False
) -> Estimate | None:
    """Return an average, which says so if some of the values are too low or too high.

    If the rows had both kinds, then `Sample.ratios` has left all of those out.
    """
    hedge = "" if is_low == is_high else "at least " if is_low else "at most "
    return average(values)._replace(hedge=hedge) if values else None


class Findings:
    """A study's records, by setting and by the row's length. No ratio is pooled over those.

    `lists` are the study's word lists, and `own` the names of the user's engines.
    """

    def __init__(
        self, lists: Sequence[WordList], own: Sequence[str] = (), has_side_rules: bool = False
    ) -> None:
        self._lists = lists
        self._own = own
        self._has_side_rules = has_side_rules
        self._timed = ["dp", "cpsat", *own]
        self._rivals = ["cpsat", SOLVING, *own]  # Each of these has a ratio to DP.
        self._losers = [SIDE_RULES if has_side_rules else "greedy", *own]
        new_sample = partial(Sample, own, "without_rules" if has_side_rules else "dp")
        self.total = new_sample()
        # [setting][length of the row] -> its sample
        self._samples = defaultdict[Any, dict[int, Sample]](lambda: defaultdict(new_sample))

    def add(self, swept: Swept, record: Mapping[str, Any]) -> None:
        """Add one row's record. `swept` has the values of the settings that differ in the study."""
        setting = *swept.items(), ("model", record["model"])
        self._samples[setting][record["patlen"]].add(record)
        self.total.add(record)

    @property
    def breakdown(self) -> Breakdown[Sample]:
        """The samples, in the form that tables and charts are drawn from."""
        groups = [
            (dict(setting, patlen=length), by_length[length])
            for setting, by_length in self._samples.items()
            for length in sorted(by_length)
        ]
        return Breakdown(groups, self._lists)

    def sentences(self) -> Iterator[str]:
        """Yield what holds for the whole study. A sweep has its ratios in the `table` instead."""
        total = self.total
        verdicts = Counter(total.columns["verdict"])
        yield ", ".join(f"{verdicts[v]:,} {v}" for v in ("agree", "disagree", "inconclusive")) + "."
        if not self.breakdown.swept:
            yield from self._ratio_sentences()
        for name in self._timed:
            if rows := total.total(f"{name}_cut_off"):
                yield f"A limit cut {name} off on {counted(rows, 'row')}."
        for name in self._losers:
            if loss := total.loss(name):
                lost, _, rows = total.lost(name)
                amount = f"{counted(float(lost), 'point')} ({loss.value:.1f}%)"
                if name == SIDE_RULES:
                    yield f"The side rules cost {amount} on {counted(rows, 'proved row')}."
                elif failed := sum(map(bool, total.columns[f"{name}_fault"])):
                    yield f"{name} lost {amount}, and failed on {counted(failed, 'row')}."
                else:
                    yield f"{'Greedy' if name == 'greedy' else name} lost {amount}."
        if "priced" in total.columns["model"]:
            yield (
                "The priced model gets its words, prices and first fill from our DP, and most of "
                "its time is DP's. It is neither a rival nor an independent check."
            )
        if self._own and self._has_side_rules:
            yield "Your own engines play without the side rules."

    def _ratio_sentences(self) -> Iterator[str]:
        """Yield how many times as fast as each of its rivals DP was."""
        titles = {"cpsat": "CP-SAT", SOLVING: "CP-SAT's solving alone"}
        for name in self._rivals:
            if middle := self.total.ratio_text(name, median_of, " times"):
                mean = self.total.ratio_text(name, geometric_mean_of, " times")
                dp = "DP without the rules" if name in self._own and self._has_side_rules else "DP"
                yield (
                    f"{dp} was {middle} as fast as {titles.get(name, name)} on the median row, "
                    f"and {mean} by the geometric mean."
                )

    def table(self) -> Table:
        """Return the main figures of each setting."""
        return self.breakdown.table(
            {
                "rows": lambda sample: f"{sample.rows:,}",
                "agree": lambda sample: f"{sample.columns['verdict'].count('agree'):,}",
                "score": _as_text(Sample.score, "{:,.1f}"),
                **_of_each(self._timed, Sample.time_text),
                **_of_each(self._rivals, Sample.ratio_text, "{} / dp"),
                **_of_each(["variables"], _as_text(Sample.median, "{:,.0f}")),
                **_of_each(self._losers, _as_text(Sample.loss, "{:.1f}%"), "lost by {}"),
            }
        )

    def details(self) -> list[Table]:
        """Return two more tables for the report: CP-SAT's work, and the geometric means."""
        work = {
            **_of_each([BUILDING, SOLVING], Sample.time_text),
            **_of_each(_WORK, _as_text(Sample.median, "{:,.0f}")),
            "relaxation": _as_text(Sample.gap, "{:.2f}% above"),
        }
        mean = partial(Sample.ratio_text, average=geometric_mean_of)
        return [*map(self.breakdown.table, [work, _of_each(self._rivals, mean, "{} / dp")])]

    def write_report(self, path: Path, about: Sequence[str]) -> None:
        """Write the page, or its main chart if `path` names a picture.

        `about` has the sentences that say how the study was run.
        """
        from rowsolver.pages.charts import shares

        breakdown = self.breakdown
        # A name has the colour of its place in this list, so it is the same in every chart.
        colours = ["dp", "cpsat", "greedy", SOLVING, *self._own, SIDE_RULES, *_WORK, "optimum"]
        chart = partial(breakdown.chart, colours=colours)
        log_chart = partial(chart, log=True)

        times = defaultdict[tuple[str, str], list[float]](list)
        for (swept, sample), name in product(breakdown.groups, self._timed):
            has_models = name == "cpsat" and "model" in breakdown.swept
            variant = f", model {swept['model']}" if has_models else ""
            times[name, variant] += sample.times_to_finish(name)

        charts = {
            "time": log_chart(
                "milliseconds for a row", _of_each(["dp", *self._rivals], Sample.time)
            ),
            "ratio": log_chart("times as long as DP", _of_each(self._rivals, Sample.ratio)),
            "score": chart("mean score of a row", {"optimum": Sample.score}),
            "loss": chart("per cent lost", _of_each(self._losers, Sample.loss)),
            "size": log_chart("size of the model", _of_each(_SIZES, Sample.median)),
        }
        if self.total.rows > 1:
            charts["proved"] = shares(times, colours, "milliseconds", "per cent of rows proved")
        if any((gap := sample.gap()) and gap.value > 1e-4 for _, sample in breakdown.groups):
            charts["gap"] = chart("per cent above the optimum", {"cpsat": Sample.gap})
        main = charts["time"] or charts.get("proved")
        write_report(path, main, "comparison.html", findings=self, charts=charts, about=about)


def _of_each(
    names: Sequence[str], measure: Callable[..., Any], title: str = "{}"
) -> dict[str, Callable[[Sample], Any]]:
    """Return a column or a line for each name: its `title`, and the measure of that name."""
    return {title.format(name): partial(measure, name=name) for name in names}


def _as_text(measure: Callable[..., Estimate | None], form: str) -> Callable[..., str | None]:
    """Return a measure that gives text in this `form`, and leaves out the interval."""

    def text(sample: Sample, **name: str) -> str | None:
        estimate = measure(sample, **name)
        return estimate and estimate.hedge + form.format(estimate.value)

    return text
