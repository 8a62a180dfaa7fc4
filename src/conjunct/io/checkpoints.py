"""Checkpoints as safetensors files, which hold arrays and no code."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from conjunct._core.errors import InputError
from conjunct.io.files import PathLike, atomic
from conjunct.nets.checkpoints import Checkpoint

FORMAT = "conjunct-checkpoint"
VERSION = 1


@dataclass(frozen=True)
class CheckpointFolder:
    """Keeps each run's latest checkpoint in a folder, as ``KEY.safetensors``."""

    folder: PathLike

    def __post_init__(self) -> None:
        if Path(self.folder).exists() and not Path(self.folder).is_dir():
            raise InputError(f"{self.folder} is a file. Name a folder for the checkpoints.")

    def load(self, key: str) -> Checkpoint | None:
        """The run's latest checkpoint, if it has one."""
        path = self._path(key)
        if not path.exists():
            return None
        try:
            with safetensors.safe_open(path, "numpy") as file:
                header = file.metadata() or {}
                arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
            kind, version, step = header["format"], int(header["version"]), int(header["step"])
        except (safetensors.SafetensorError, KeyError, ValueError):
            kind = None
        if kind != FORMAT:
            raise InputError(f"{path} is not a whole checkpoint. Delete it to start that run anew.")
        if version > VERSION:
            raise InputError(f"{path} is from a newer conjunct (format {version}). Upgrade to it.")
        return Checkpoint(step, arrays)

    def save(self, key: str, checkpoint: Checkpoint) -> None:
        """Replace the run's checkpoint, whole or not at all."""
        Path(self.folder).mkdir(parents=True, exist_ok=True)
        header = {"format": FORMAT, "version": str(VERSION), "step": str(checkpoint.step)}
        arrays = {name: np.asarray(array, order="C") for name, array in checkpoint.arrays.items()}
        with atomic(self._path(key)) as scratch:
            scratch.write_bytes(safetensors.numpy.save(arrays, header))

    def _path(self, key: str) -> Path:
        return Path(self.folder) / f"{key}.safetensors"
