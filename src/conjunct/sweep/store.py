"""The folder of finished runs: one JSON file each, named by its job's key."""

import json
from dataclasses import asdict, fields
from pathlib import Path

from conjunct._core.errors import InputError
from conjunct.io.files import PathLike, write_text
from conjunct.sweep.jobs import Job, Outcome

FORMAT = "conjunct-run"
VERSION = 1


class Store:
    """The runs saved under ``folder/runs``, which is made if need be."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder) / "runs"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot use {folder} as a folder: {error.strerror}.") from error

    def save(self, job: Job, outcome: Outcome) -> None:
        """Write one run, whole or not at all."""
        record = {"format": FORMAT, "version": VERSION, **job.identity, **asdict(outcome)}
        write_text(json.dumps(record, allow_nan=False) + "\n", self._path(job))

    def load(self, job: Job) -> Outcome | None:
        """The job's saved outcome, if there is one."""
        return read_run(self._path(job))

    def _path(self, job: Job) -> Path:
        return self.folder / f"{job.key}.json"


def read_run(path: Path) -> Outcome | None:
    """One saved run. A file that is absent or damaged is a run still to do."""
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != FORMAT:
            return None
        if record["version"] == VERSION:
            return Outcome(**{field.name: record[field.name] for field in fields(Outcome)})
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
    raise InputError(
        f"{path} has format version {record['version']!r}, and this release reads version "
        f"{VERSION}. Upgrade conjunct, or name a new folder."
    )
