"""``conjunct audit``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from conjunct._core.errors import InputError
from conjunct.cli._console import progress, show_notes
from conjunct.cli._kernel_options import KernelOptions, Terms, split_terms
from conjunct.cli._options import Json, Seed, grouped, split_conjunction
from conjunct.cli._task_options import TaskOptions

if TYPE_CHECKING:
    import pandas as pd

    from conjunct.analysis.audit import Audit
    from conjunct.analysis.forecast import Forecast


def _file(help: str, *flags: str) -> typer.models.OptionInfo:
    return typer.Option(*flags, metavar="FILE", help=help)  # type: ignore[no-any-return]


@grouped
def command(
    source: TaskOptions,
    kernel: KernelOptions,
    terms: Terms = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Your own model's predictions. Repeatable."),
    ] = None,
    explain: Annotated[
        str | None,
        typer.Option(
            metavar="N|A=X,B=Y",
            help="Split one prediction into conjunctions: the Nth test row's, or a combination's.",
        ),
    ] = None,
    output: Annotated[
        Path | None, _file("Write each test row's forecast.", "--output", "-o")
    ] = None,
    report: Annotated[Path | None, _file("Write a self-contained HTML page.", "--report")] = None,
    coefficients: Annotated[
        Path | None, _file("Write every conjunction's coefficient.", "--coefficients")
    ] = None,
    save_geometry: Annotated[
        Path | None, _file("Write the geometry, such as a learned one.", "--save-geometry")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Forecast generalization on a split, and say why it fails."""
    import json

    from conjunct._core.results import plain
    from conjunct.analysis.audit import audit
    from conjunct.io.files import check_outputs
    from conjunct.report.audit_text import audit_text, explanation_text

    check_outputs(output, report, coefficients, save_geometry, inputs=source.inputs + kernel.inputs)
    task, model = source.load(), kernel.arguments()
    with progress("Auditing") as advance:
        result = audit(
            task,
            **model,
            terms=split_terms(terms),
            compare=compare or (),
            seed=seed,
            progress=advance,
        )
    show_notes(result.notes[len(task.notes) :])
    explanation = None if explain is None else _explain(_forecast(result), explain)
    with progress("Writing"):
        _write(result, output, report, coefficients, save_geometry)
    if as_json:
        extra = (
            {} if explanation is None else {"explanation": plain(explanation.to_dict("records"))}
        )
        print(json.dumps(result.to_dict() | extra, indent=2, allow_nan=False))
        return
    print(audit_text(result))
    if explanation is not None:
        print("\n" + explanation_text(explanation))


def _forecast(result: "Audit") -> "Forecast":
    if result.forecast is None:
        raise InputError("there is no forecast to show: that needs a --target with values.")
    return result.forecast


def _explain(forecast: "Forecast", row: str) -> "pd.DataFrame":
    if row.strip().isdecimal():
        return forecast.explain(int(row) - 1)
    return forecast.explain(split_conjunction("--explain", row))


def _write(
    result: "Audit",
    output: Path | None,
    report: Path | None,
    coefficients: Path | None,
    geometry: Path | None,
) -> None:
    from conjunct.io.geometries import write_geometry
    from conjunct.io.tables.write import write_table
    from conjunct.report.audit_text import readable_coefficients

    if coefficients:
        write_table(readable_coefficients(_forecast(result).coefficients()), coefficients)
    if geometry:
        fit = _forecast(result).fit
        write_geometry(fit.geometry, geometry, result.task.components)
        if fit.learned:
            flags = f"--geometry {geometry} --readout ridge --alpha {fit.readout.alpha:.6g}"
            show_notes([f"the noise is no part of a geometry. For the same forecast, use {flags}"])
    if output:
        write_table(result.to_frame(), output)
    if report:
        from conjunct.report.audit_page import write_report

        write_report(result, report)
