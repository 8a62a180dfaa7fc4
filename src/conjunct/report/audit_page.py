"""An audit as one HTML page."""

import numpy as np

from conjunct._core.errors import LimitError
from conjunct.analysis.audit import Audit
from conjunct.analysis.coverage import KINDS
from conjunct.analysis.scores import margins, row_losses
from conjunct.io.files import PathLike, write_text
from conjunct.report import audit_text as text
from conjunct.report.audit_figures import available_figures, plot
from conjunct.report.html import embed, render_page
from conjunct.report.text import shown_item, significant

_WORST_ROWS = 10


def write_report(result: Audit, path: PathLike) -> None:
    """Write an audit as a page that needs no other file and no network."""
    figures, omitted = {}, dict(result.omitted)
    for name in available_figures(result):
        try:
            figures[name] = embed(plot(result, name))
        except LimitError as error:
            omitted[f"the {name} figure"] = str(error)
    findings = [
        (finding, text.witness_caption(rows), text.witness_table(rows, str(result.task.target)))
        if (rows := finding.evidence.get("witness"))
        else (finding, None, None)
        for finding in result.findings
    ]
    forecast = result.forecast
    page = render_page(
        "audit.html",
        task=result.task,
        verdict=result.verdict,
        summary=list(text.summary_lines(result)),
        ceiling_scope=text.CEILING_SCOPE,
        findings=findings,
        comparisons=result.comparisons and text.comparison_table(result),
        determined=result.determined and text.determined_table(result),
        learned=forecast and forecast.fit.learned and text.learned_table(forecast),
        figures=figures,
        worst=_worst_rows(result),
        omitted=omitted,
        notes=result.notes,
    )
    write_text(page, path)


def _worst_rows(result: Audit) -> text.Table | None:
    """The test rows with the largest errors or, for classes, the least margins."""
    task, forecast = result.task, result.forecast
    if forecast is None or not task.test.has_target.any():
        return None
    scored = np.flatnonzero(task.test.has_target)
    if task.classes is None:
        badness = row_losses(task, forecast.outputs)
    else:
        badness = -margins(task, forecast.outputs[scored], task.test.y[scored])
    worst = np.argsort(-badness, kind="stable")[:_WORST_ROWS]
    predictions, rows = forecast.to_frame()["prediction"], []
    for row, bad in zip(scored[worst], badness[worst], strict=True):
        items = task.combinations(task.test.codes[[row]]).iloc[0]
        y, predicted = task.test.y[row], predictions.iloc[row]
        if task.classes is None:
            outcome = [significant(value) for value in (y, predicted, predicted - y)]
        else:
            lead = significant(round(-bad, 9)) if np.isfinite(bad) else "class not trained"
            outcome = [task.classes[int(y)], predicted, lead]
        kind = KINDS[result.coverage.kinds[row]]
        rows.append([str(task.test.frame.index[row]), *map(shown_item, items), kind, *outcome])
    last = "error" if task.classes is None else "margin"
    return ["row", *task.components, "coverage", str(task.target), "forecast", last], rows
