"""The probes' results as terminal text."""

import math
from collections.abc import Iterator

from conjunct.analysis.probe_geometry import GeometryProbe
from conjunct.analysis.probe_responses import ResponseProbe
from conjunct.kernel.terms import term_label
from conjunct.report.text import number, paragraph, shown_item, table
from conjunct.tasks.columns import counted

_MOST_ROWS = 40
_MOST_ITEMS = 12


def geometry_text(probe: GeometryProbe) -> str:
    """Each term's similarity and salience, and how structured the code is."""
    fewest, most = probe.repeats
    repeats = counted(most) if fewest == most else f"{fewest:,} to {counted(most)}"
    largest = probe.to_frame()["salience"].abs().fillna(0).nlargest(_MOST_ROWS)
    shown = [probe.terms[position] for position in sorted(largest.index)]
    rows = [
        (
            term_label(term.components),
            number(term.similarity),
            _interval(term.similarity_low, term.similarity_high),
            number(term.uncorrected),
            number(term.salience),
            _interval(term.salience_low, term.salience_high),
        )
        for term in shown
    ]
    hidden = len(probe.terms) - len(shown)
    header = ("term", "similarity", "95% interval", "uncorrected", "salience", "95% interval")
    parts = [
        f"{counted(probe.units, 'unit')}; {probe.combinations:,} combinations of {repeats} each.",
        table(header, rows) + (f"\n  and {hidden:,} smaller terms, in --json" if hidden else ""),
    ]
    if not math.isnan(probe.structure):
        structure = (
            f"Which components two combinations share explains {probe.structure:.0%} of the "
            "variance of their distance. The theory assumes all of it; the rest comes from items "
            "that are more alike than others."
        )
        parts.append(paragraph(structure, "Structure  "))
    return "\n\n".join(parts)


def clipping_note(probe: GeometryProbe) -> Iterator[str]:
    """What had to change to make the saved geometry valid, if anything did."""
    clipped = [term for term in probe.terms if term.components in probe.clipped]
    if clipped:
        named = [f"{term_label(term.components)} ({term.salience:.2g})" for term in clipped[:6]]
        more = f" and {len(clipped) - 6:,} more" if len(clipped) > 6 else ""
        yield (
            f"no salience may be negative, so the saved geometry has 0 for {', '.join(named)}{more}"
            ", and the rest are scaled to sum to 1."
        )

    if (lost := -sum(term.salience for term in clipped)) > 0.25:
        yield (
            f"the clipped saliences sum to -{lost:.2f}, so the saved geometry is far from the one "
            "measured. Use fewer components, or more repeats."
        )


def responses_text(probe: ResponseProbe) -> str:
    """The fit of each order, the best geometry, the inferred values and any subjects."""
    two = probe.classes is not None and len(probe.classes) == 2
    coding = (
        f" (-1 is {probe.classes[0]!r}, +1 is {probe.classes[1]!r})"
        if probe.classes and two
        else ""
    )
    orders = [
        (fit.order, number(fit.r2), number(fit.test_r2), number(fit.test_freedom, 0))
        for fit in probe.orders
    ]
    parts = [
        paragraph(
            f"The additivity of {probe.response!r}{coding} is {number(probe.additivity)}, on "
            f"{probe.train_combinations:,} training and {probe.test_combinations:,} test "
            "combinations."
        ),
        table(("order", "R², all", "R², test", "degrees of freedom left"), orders),
    ]
    if probe.orders[-1].test_freedom == 0:
        parts.append("With no degrees of freedom left, any test responses would look additive.")
    parts += [*_best_geometry(probe), "Inferred values\n" + _values(probe)]
    if probe.subjects:
        parts.append(f"By {probe.by}\n{_subjects(probe)}")
    return "\n\n".join(parts)


def _interval(low: float, high: float) -> str:
    return f"{number(low)} to {number(high)}" if high > low else ""


def _best_geometry(probe: ResponseProbe) -> Iterator[str]:
    if (best := probe.geometry) is not None:
        caveat = "" if best.identified else " Others give the same forecast on this task."
        yield paragraph(
            f"The geometry that best explains the test responses is "
            f"{','.join(f'{round(value, 3):g}' for value in best.similarities)} (similarity at 0, "
            f"1, ... shared components), with R² {number(best.r2)}.{caveat}"
        )


def _values(probe: ResponseProbe) -> str:
    rows = []
    for term, values in probe.values.groupby("term", sort=False):
        size = number(values["coefficient"].abs().mean())
        listed = (
            values["order"].iloc[0] == 1 and len(values) <= _MOST_ITEMS and "class" not in values
        )
        pairs = zip(values["items"], values["coefficient"], strict=True) if listed else ()
        text = "  ".join(f"{items[0]}={number(value, 2)}" for items, value in pairs)
        rows.append((term_label(tuple(term)), size, text))  # type: ignore[arg-type]
    rows = rows[: _MOST_ROWS + 1]
    sizes = table(("term", "mean size"), [row[:2] for row in rows])
    return "\n".join([sizes, *(paragraph(text, f"  {name}  ") for name, _, text in rows if text)])


def _subjects(probe: ResponseProbe) -> str:
    names = list(probe.group)
    rows = [
        (shown_item(subject), *(number(own.summary().get(name)) for name in names))
        for subject, own in list(probe.subjects.items())[:_MOST_ROWS]
    ]
    rows.append(("mean", *(number(s.mean) for s in probe.group.values())))
    rows.append(("sd", *(number(s.sd) for s in probe.group.values())))
    header = [
        name.replace("_r2_order", " R²").replace("_r2", " R²").replace("_", " ") for name in names
    ]
    return table((str(probe.by), *header), rows)
