"""What a study found: totals by setting and by size, in sentences and on a page."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean

from rowsolver.compare.comparison import Attempt, Comparison
from rowsolver.compare.ratios import geometric_mean_of, median_of
from rowsolver.files.columns import Table, counted, duration
from rowsolver.options import Effort
from rowsolver.scoring import shortfall

VERDICTS = ("agree", "disagree", "inconclusive")
AT_LEAST = "at least "
SHARED = (
    "Both engines obey the side rules. They share the matching of words, the prices and the first "
    "fill, and differ in the search that follows."
)


class Tally:
    """Sums over some rows. All times are CPU times."""

    def __init__(self) -> None:
        self.rows = 0
        self.verdicts: Counter[str] = Counter()
        self.cut_off: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self.scores: defaultdict[str, float] = defaultdict(int)
        self.seconds: defaultdict[str, float] = defaultdict(int)
        self.effort: defaultdict[str, float] = defaultdict(int)
        self.rule_cost: float = 0
        self.optimum: float = 0  # without side rules
        self.races: defaultdict[str, Race] = defaultdict(Race)
        self._costed: float = 0  # DP's total on the rows whose rule cost is known

    def add(self, result: Comparison) -> None:
        self.rows += 1
        self.verdicts[result.verdict] += 1
        self.optimum += result.dp.score or 0
        for name, attempt in result.contest.items():
            self.scores[name] += attempt.score or 0
            self.seconds[name] += attempt.cpu_seconds
            self.cut_off[name] += attempt.cut_off
            self.faults[name] += bool(attempt.fault)
            if name == "cpsat" or name in result.engines:
                self.races[name].add(attempt, result.rival if name == "cpsat" else result.dp)
        for name, amount in vars(result.cpsat.effort or Effort()).items():
            self.effort[name] += amount
        if result.rule_cost is not None:
            self.rule_cost += result.rule_cost
            self._costed += result.dp.score or 0

    def per_cent_lost(self, engine: str) -> float:
        return float(100 * (self.optimum - self.scores[engine]) / (self.optimum or 1))

    @property
    def rule_per_cent(self) -> float:
        return float(100 * self.rule_cost / (self._costed or 1))

    def at_least(self, engine: str) -> str:
        return AT_LEAST * bool(self.cut_off[engine])


def is_optimal(result: Comparison, engine: str) -> bool:
    attempt, best = result.contest[engine], result.dp.score
    if engine in result.engines or engine == "greedy":
        return not attempt.fault and not shortfall(best or 0, attempt.score or 0)
    return attempt.proved


class Race:
    """One engine's CPU times against DP's, row by row."""

    def __init__(self) -> None:
        self.ratios, self.finished = array("d"), array("d")
        self.is_low = self.is_high = False

    def add(self, attempt: Attempt, dp: Attempt) -> None:
        self.ratios.append(ratio := max(attempt.cpu_seconds, 1e-9) / max(dp.cpu_seconds, 1e-9))
        if not attempt.cut_off and not dp.cut_off:
            self.finished.append(ratio)
        self.is_low, self.is_high = self.is_low or attempt.cut_off, self.is_high or dp.cut_off

    def sentence(self, dp: str, name: str) -> str:
        """A row that was cut off gives too low a ratio; or too high, if DP was cut off."""
        ratios, hedge, where = self.ratios, AT_LEAST * self.is_low + "at most " * self.is_high, ""
        if self.is_low and self.is_high:
            ratios, hedge = self.finished, ""
            where = f", but only on the {counted(len(ratios), 'row')} that both finished"
        if not ratios:
            return f"No row tells how DP's speed compares with that of {name}."
        middle, mean = median_of(ratios), geometric_mean_of(ratios)
        return (
            f"{dp} was {hedge}{middle} as fast as {name} on the median row, "
            f"and {hedge}{mean} by the geometric mean{where}."
        )


class Findings:
    """A ratio depends on the setting and on the rows' length, so none is pooled over those."""

    def __init__(self, models: Sequence[str]) -> None:
        self._models, self._has_rules, self._own = models, False, list[str]()
        self.total = Tally()
        self._by_setting: defaultdict[str, dict[int, Tally]] = defaultdict(dict)
        self._by_size: defaultdict[tuple[int, str], Tally] = defaultdict(Tally)
        self._proved: defaultdict[str, list[float]] = defaultdict(list)
        self._tried: Counter[str] = Counter()
        self._gaps: defaultdict[tuple[int, str], list[float]] = defaultdict(list)

    def add(self, setting: str, model: str, result: Comparison) -> None:
        size, self._own = len(result.pattern), [*result.engines]
        self._has_rules = bool(result.dp_with_rules)
        own = self._by_setting[setting].setdefault(size, Tally())
        for tally in (self.total, own, self._by_size[size, model]):
            tally.add(result)
        for name in ("dp", "cpsat", *self._own):
            self._tried[label := self._label(name, model)] += 1
            if is_optimal(result, name):
                self._proved[label].append(result.contest[name].cpu_seconds)
        optimum = next((a.score for a in (result.rival, result.cpsat) if a.proved), None)
        if optimum and result.relaxation is not None:
            gap = 100 * (result.relaxation - float(optimum)) / abs(float(optimum))
            self._gaps[size, model].append(max(0.0, gap))

    @property
    def by_setting(self) -> dict[str, Tally]:
        """Given patterns of several lengths are a setting for each length."""
        return {
            ", ".join(filter(None, [setting, counted(size, "cell") * (len(sizes) > 1)])): tally
            for setting, sizes in self._by_setting.items()
            for size, tally in sorted(sizes.items())
        }

    def _label(self, engine: str, model: str) -> str:
        return f"cpsat, {model}" if engine == "cpsat" and self._models[1:] else engine

    @property
    def _losers(self) -> list[str]:
        return self._own if self._has_rules else ["greedy", *self._own]

    def sentences(self) -> Iterator[str]:
        total = self.total
        yield ", ".join(f"{total.verdicts[verdict]:,} {verdict}" for verdict in VERDICTS) + "."
        for setting, tally in self.by_setting.items():
            for name, race in tally.races.items():
                dp = "DP without the rules" if self._has_rules and name in self._own else "DP"
                sentence = race.sentence(dp, "CP-SAT" if name == "cpsat" else name)
                yield f"{setting}: {sentence}" if setting else sentence
        for name in (name for name, rows in total.cut_off.items() if rows):
            yield f"A limit cut {name} off on {counted(total.cut_off[name], 'row')}."
        for name in self._losers if total.optimum else []:
            lost = counted(float(total.optimum - total.scores[name]), "point")
            failed = total.faults[name]
            faults = f", and failed on {counted(failed, 'row')}" if failed else ""
            who = "Greedy" if name == "greedy" else name
            yield f"{who} lost {lost} ({total.per_cent_lost(name):.1f}%){faults}."
        if self._has_rules:
            cost = f"{counted(float(total.rule_cost), 'point')} ({total.rule_per_cent:.1f}%)"
            yield f"The side rules cost {cost} on the proved rows."
            yield SHARED + " Your own engines play without the rules." * bool(self._own)

    def table(self) -> Table:
        """Means for a row, at each setting."""
        sizes, engines = (
            ["variables", "constraints", "branches", "conflicts"],
            [*self.total.seconds],
        )
        cost = "rules cost" if self._has_rules else "greedy loses"
        rows = [["setting", "rows", "agree", *engines, "building", "solving", *sizes, cost]]
        for setting, tally in self.by_setting.items():
            hedge, count = tally.at_least("cpsat"), tally.rows
            row = [setting or "all", f"{count:,}", f"{tally.verdicts['agree']:,}"]
            row += [tally.at_least(e) + duration(tally.seconds[e] / count) for e in engines]
            parts = tally.effort["building_seconds"], tally.effort["solving_seconds"]
            row += [hedge + duration(seconds / count) for seconds in parts]
            row += [f"{hedge}{tally.effort[name] / count:,.0f}" for name in sizes]
            loss = tally.rule_per_cent if self._has_rules else tally.per_cent_lost("greedy")
            rows.append([*row, f"{loss:.1f}%"])
        return rows

    def html(self, about: Sequence[str]) -> str:
        from rowsolver.pages import render

        def by_size(figure: Callable[[Tally], float], model: str) -> dict[int, float]:
            return {n: figure(t) for (n, m), t in sorted(self._by_size.items()) if m == model}

        def mean(field: str, name: str, unit: int, tally: Tally) -> float:
            return float(unit * getattr(tally, field)[name] / tally.rows)

        times, sizes, first = {}, {}, self._models[0]
        for model in self._models:
            for name in self.total.seconds if model == first else ["cpsat"]:
                is_cut = any(t.cut_off[name] for (_, m), t in self._by_size.items() if m == model)
                label = self._label(name, model) + " (at least)" * is_cut
                times[label] = by_size(partial(mean, "seconds", name, 1000), model)
            of_model = f", {model}" * (len(self._models) > 1)
            building = partial(mean, "effort", "building_seconds", 1000)
            times[f"cpsat{of_model}, building alone"] = by_size(building, model)
            for name in ("variables", "constraints"):
                sizes[name + of_model] = by_size(partial(mean, "effort", name, 1), model)
        losses = {
            f"by {name}": by_size(partial(Tally.per_cent_lost, engine=name), first)
            for name in self._losers
        }
        gaps = {
            model: {n: fmean(gaps) for (n, m), gaps in sorted(self._gaps.items()) if m == model}
            for model in self._models
        }
        if self._has_rules:
            losses["to the side rules"] = by_size(lambda tally: tally.rule_per_cent, first)
        return render(
            "comparison.html",
            about=about,
            findings=self,
            times=times,
            proved={name: (self._proved[name], rows) for name, rows in self._tried.items()},
            gaps={model: line for model, line in gaps.items() if max([0, *line.values()]) > 1e-4},
            relaxed=sum(map(len, self._gaps.values())),
            sizes=sizes,
            losses=losses,
        )
