"""Run the experiments, check their claims, and write what came out."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from conjunct._core.errors import MissingExtraError
from conjunct._core.results import Result
from conjunct._core.types import Progress, no_progress
from conjunct.io.figures import write_figure
from conjunct.io.files import PathLike
from conjunct.io.tables.write import write_table
from conjunct.papers.experiment import Claim, Experiment, Plate, Tables
from conjunct.papers.registry import NAMES, load_experiment
from conjunct.sweep.jobs import Job, Outcome
from conjunct.sweep.runner import gather_tables, run_jobs


@dataclass(frozen=True)
class Section:
    """What one experiment gave. ``seconds`` is summed over its runs, each on one core."""

    name: str
    experiment: Experiment
    claims: tuple[Claim, ...]
    plates: tuple[Plate, ...]
    tables: Tables
    runs: int
    seconds: float


@dataclass(frozen=True, eq=False)
class Reproduction(Result):
    """The papers' claims, each beside what was measured.

    Attributes:
        left_out: Why an experiment, or a part of one, did not run, by its name.
    """

    full: bool
    sections: tuple[Section, ...] = field(repr=False)
    left_out: Mapping[str, str]

    @property
    def claims(self) -> list[Claim]:
        """The claims of every experiment that ran."""
        return [claim for section in self.sections for claim in section.claims]

    @property
    def holds(self) -> bool:
        """Whether every claim that was checked holds."""
        return all(claim.holds for claim in self.claims)

    def to_dict(self) -> dict[str, Any]:
        claims = [
            {"experiment": section.name, **dataclasses.asdict(claim)}
            | ({"why": ""} if claim.holds else {})
            for section in self.sections
            for claim in section.claims
        ]
        return {"claims": claims, **super().to_dict()}

    def to_frame(self) -> pd.DataFrame:
        """One row a claim."""
        columns = ["experiment", *(column.name for column in dataclasses.fields(Claim))]
        return pd.DataFrame(self.to_dict()["claims"], columns=columns)


def reproduce(
    folder: PathLike,
    names: Sequence[str] = (),
    *,
    full: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Reproduction:
    """Compute the papers' results, and write their figures, their data and ``index.html``.

    Args:
        folder: Where to write. Runs that it already holds are not done again.
        names: The experiments to run. By default, all.
        full: Use the papers' own sizes, which takes days of processor time.
        workers: How many local processes to use. By default, one a core.
        scheduler: The address of a Dask scheduler, to use in their place.
        progress: Called with the runs done and their total.
    """
    from conjunct.papers.page import write_page  # It renders this module's result.

    experiments, left_out = {}, {}
    for name in [names] if isinstance(names, str) else names or NAMES:
        try:
            experiments[name] = load_experiment(name)
        except MissingExtraError as error:
            left_out[name] = str(error)
    jobs = {name: list(experiment.jobs(full)) for name, experiment in experiments.items()}
    every_job = [job for own in jobs.values() for job in own]
    outcomes, _ = run_jobs(
        every_job, folder, workers=workers, scheduler=scheduler, progress=progress
    )
    sections = []
    for name, own in jobs.items():
        absent = [outcomes[job.key] for job in own if outcomes[job.key].status == "missing extra"]
        if absent:
            left_out[name] = f"{len(absent)} of {len(own)} runs: {absent[0].error}"
        if len(absent) < len(own):
            sections.append(_section(name, experiments[name], own, outcomes))
            _write_section(sections[-1], Path(folder))
    result = Reproduction(full, tuple(sections), left_out)
    write_table(result.to_frame(), Path(folder) / "claims.csv")
    write_page(result, Path(folder))
    return result


def _section(
    name: str, experiment: Experiment, jobs: Sequence[Job], outcomes: Mapping[str, Outcome]
) -> Section:
    ends = [outcomes[job.key] for job in jobs]
    tables = gather_tables(jobs, outcomes)
    claims: tuple[Claim, ...]
    plates: tuple[Plate, ...] = ()
    if failed := [end for end in ends if end.status == "failed"]:
        # Judging on the runs that happened to finish would be picking seeds.
        claims = (
            Claim(
                name="Every run finishes",
                paper=experiment.covers,
                measured=f"{len(failed)} of {len(ends)} runs failed",
                check="no run fails; until then no other claim is checked",
                holds=False,
                why=failed[0].error,
            ),
        )
    else:
        claims, plates = tuple(experiment.claims(tables)), tuple(experiment.figures(tables))
    runs = sum(end.status == "done" for end in ends)
    return Section(name, experiment, claims, plates, tables, runs, sum(e.seconds for e in ends))


def _write_section(section: Section, parent: Path) -> None:
    folder = parent / section.name
    folder.mkdir(exist_ok=True)
    for name, table in section.tables.items():
        write_table(table, folder / f"{name}.csv")
    for plate in section.plates:
        for kind in ("png", "pdf"):
            write_figure(plate.figure, folder / f"{plate.name}.{kind}")
