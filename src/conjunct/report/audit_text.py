"""An audit as terminal text, and the wording that its page shares."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from conjunct.analysis.audit import Audit
from conjunct.analysis.ceiling import Ceiling, WitnessRow
from conjunct.analysis.forecast import INTERVAL_LEVEL, Forecast
from conjunct.analysis.landscape import Landscape
from conjunct.analysis.scores import METRIC_NAMES, TIE
from conjunct.kernel.terms import term_label
from conjunct.report.text import number, paragraph, shown_item, significant, table
from conjunct.tasks.columns import counted

Table: TypeAlias = tuple[list[str], list[list[str]]]

CEILING_SCOPE = (
    "The ceiling bounds models that treat items as arbitrary symbols and keep their representation "
    "fixed. Feature learning or item descriptors can beat it."
)
_MAX_LINES = 16


def audit_text(result: Audit) -> str:
    """The verdict, the figures behind it, and the findings."""
    blocks = [
        paragraph(result.verdict),
        "\n".join(paragraph(text, f"{label:<12}") for label, text in summary_lines(result)),
    ]
    if result.determined:
        blocks.append(table(*determined_table(result)))
    if result.forecast is not None and result.forecast.fit.learned:
        blocks.append(table(*learned_table(result.forecast)))
    if result.comparisons:
        blocks.append(table(*comparison_table(result), left=2))
        blocks.append(paragraph(CEILING_SCOPE, "  "))
    for finding in result.findings:
        label = finding.kind + (" (note)" if finding.severity == "note" else "")
        blocks.append(f"{label}\n{paragraph(finding.message, '  ')}")
        if witness := finding.evidence.get("witness"):
            header, rows = witness_table(witness, str(result.task.target))
            blocks[-1] += f"\n{paragraph(witness_caption(witness), '  ')}\n"
            blocks[-1] += table(header, rows, left=len(result.task.components) + 1, indent=4)
    blocks += [paragraph(f"{part}: {why}", "Left out: ") for part, why in result.omitted.items()]
    return "\n\n".join(blocks)


def summary_lines(result: Audit) -> Iterator[tuple[str, str]]:
    """The main figures, as (label, sentence)."""
    task, covered = result.task, result.coverage
    sizes = zip(task.components, map(len, task.items), strict=True)
    named = [f"{component} ({size:,})" for component, size in sizes]
    shown = named if len(named) <= 8 else [*named[:6], f"{len(named) - 6} more"]
    target = f" → {task.target} ({task.target_type})" if task.target else ""
    yield "Task", f"{task.name}: {', '.join(shown)}{target}"
    left_out = "".join(f"; {n:,} left out ({why})" for why, n in task.left_out.items())
    yield "Rows", f"{len(task.train):,} train, {len(task.test):,} test{left_out}"
    yield (
        "Coverage",
        f"{covered.novel:,} novel, {covered.seen:,} seen, {covered.new_item:,} with a new item",
    )
    if result.ceiling is not None:
        yield "Additive", {True: "yes", False: "no", None: "too large to tell"}[result.additive]
        yield "Ceiling", _ceiling(result.ceiling)
    if result.forecast is not None:
        yield "Forecast", _scores(result.forecast)
        yield "Model", _model(result.forecast)
    if result.landscape is not None:
        yield "Geometry", _range(result.landscape)


def _ceiling(ceiling: Ceiling) -> str:
    if ceiling.value is None:
        return "n/a: the test targets do not vary"
    text = f"{METRIC_NAMES[ceiling.metric]} {'' if ceiling.exact else 'at most '}"
    text += number(ceiling.value)
    if ceiling.exact and not ceiling.informative:
        text += " (not informative: any targets on these rows could be fitted)"
    elif ceiling.chance is not None:
        text += f" ({number(ceiling.chance)} on shuffled targets)"
    if ceiling.noise_ceiling is not None:
        text += f"; replicates' noise allows {number(ceiling.noise_ceiling)}"
    return text if ceiling.reason is None else f"{text}; {ceiling.reason}"


def _scores(forecast: Forecast) -> str:
    if forecast.value is None:
        why = (
            "they have no targets"
            if not forecast.task.test.has_target.any()
            else "their targets do not vary"
        )
        return f"made for every test row, but not scored: {why}"
    if forecast.metric == "accuracy":
        return f"accuracy {number(forecast.accuracy)}, least margin {number(forecast.min_margin)}"
    offset = forecast.offset or 0.0
    offset *= abs(offset) > TIE * float(np.nanstd(forecast.task.test.y))
    return (
        f"R² {number(forecast.r2)}, Spearman {number(forecast.spearman, 4)}, "
        f"slope {number(forecast.slope)}, offset {significant(offset)}"
    )


def _model(forecast: Forecast) -> str:
    readout = forecast.fit.readout
    text = f"geometry {forecast.settings()['geometry']}, {readout.name} readout"
    text += "" if readout.alpha is None else f", alpha {significant(readout.alpha)}"
    text += "" if readout.intercept else ", no intercept"
    if (held := forecast.interval_coverage) is not None:
        text += f"; its {INTERVAL_LEVEL:.0%} intervals hold {held:.1%} of the test targets"
    return text


def _range(landscape: Landscape) -> str:
    summary, metric = landscape.to_dict(), METRIC_NAMES[landscape.metric]
    low, median, high = (number(summary[key]) for key in ("low", "median", "high"))
    which = f"{summary['geometries']:,} {'sampled' if landscape.kind == 'sample' else 'valid'}"
    if low == high:
        return f"{metric} {low} in all {which} geometries"
    return f"{metric} {low} to {high} (median {median}) over {which} geometries"


def determined_table(result: Audit) -> Table:
    """For each order: its fit to training, the test rows that it determines, the rows needed."""
    rows = [
        [
            " + ".join(map(term_label, entry.terms)) if entry.terms else f"order {entry.order}",
            number(entry.train_r2),
            f"{entry.rows:,} of {len(result.task.test):,}",
            f"{entry.rows_needed:,}",
        ]
        for entry in result.determined
    ]
    return ["terms", "training R²", "test rows determined", "rows needed"], rows


def learned_table(forecast: Forecast) -> Table:
    """The terms that hold most of the variance, and the noise."""
    shares = forecast.variance_shares().nlargest(_MAX_LINES, "share")
    noise = forecast.fit.readout.alpha or 0.0
    rows = [(term_label(term), salience, share) for term, salience, share in shares.to_numpy()]
    replicated = forecast.fit.model.rows.counts.max() > 1
    label = "noise" if replicated else "noise, or the full term"
    rows.append((label, noise, noise / (noise + forecast.fit.model.kernel.scale)))
    cells = [[name, significant(salience), f"{share:.1%}"] for name, salience, share in rows]
    return ["learned term", "salience", "share of variance"], cells


def comparison_table(result: Audit) -> Table:
    """Each of the user's models beside the forecast, on the same rows."""
    rows = []
    numbers = result.task.classes is None
    metric, error = ("R²", "RMSE") if numbers else ("accuracy", "error rate")
    ceiling = None if result.ceiling is None else result.ceiling.value
    for model in result.comparisons:
        whole = model.rows == result.task.test.has_target.sum()
        scores = [number(model.score), number(model.forecast), number(ceiling if whole else None)]
        rows.append([model.column, f"{metric}, {counted(model.rows)}", *scores])
        rows.append(["", "agreement with the forecast", number(model.agreement), "", ""])
        rows += [
            ["", f"{error}, {e.rows:,} {kind}", significant(e.model), significant(e.forecast), ""]
            for kind, e in model.errors.items()
        ]
    return ["your model", "", "model", "forecast", "ceiling"], rows


def witness_caption(witness: Sequence[WitnessRow]) -> str:
    """What a witness shows."""
    caption = f"No additive function gets these {len(witness)} test rows right together"
    if witness[0].weight is None:
        return f"{caption}:"
    total = sum((row.weight or 0) * float(row.target) for row in witness)
    return f"{caption}: its values sum to 0 with these weights, but the targets to {total:.4g}."


def witness_table(witness: Sequence[WitnessRow], target: str) -> Table:
    """The rows of a witness."""
    weighted = witness[0].weight is not None
    header = ["row", *witness[0].combination, target] + ["weight"] * weighted
    rows = [
        [str(row.row), *map(shown_item, row.combination.values())]
        + ([significant(float(row.target)), f"{row.weight:+g}"] if weighted else [str(row.target)])
        for row in witness
    ]
    return header, rows


def conjunction_label(term: Sequence[str], items: Sequence[str]) -> str:
    """``context=1, feature1=4``."""
    pairs = zip(term, map(shown_item, items), strict=True)
    return ", ".join(f"{component}={item}" for component, item in pairs) or "constant"


def readable_coefficients(coefficients: pd.DataFrame) -> pd.DataFrame:
    """Coefficients with text in place of tuples: ``term`` and ``conjunction``."""
    labels = list(map(conjunction_label, coefficients["term"], coefficients["items"]))
    table = coefficients.assign(term=coefficients["term"].map(term_label), items=labels)
    return table.rename(columns={"items": "conjunction"})


def explanation_text(explanation: pd.DataFrame) -> str:
    """One prediction as its sum of conjunctions; of many classes, the one that wins."""
    title = "prediction"
    if "class" in explanation:
        values = explanation.groupby("class", sort=False)["coefficient"].sum()
        winner = (values >= values.max() - TIE).idxmax()
        explanation, title = explanation[explanation["class"] == winner], f"value of {winner}"
    parts = readable_coefficients(explanation)[["conjunction", "coefficient", "seen"]]
    rounding = TIE * parts["coefficient"].abs().max()

    def shown(value: float) -> str:
        return significant(value * (abs(value) > rounding))

    rows = [(name, shown(v) if seen else "not in training") for name, v, seen in parts.to_numpy()]
    total = (f"= {title}", shown(parts["coefficient"].sum()))
    return table(["conjunction", "coefficient"], [*rows, total])
