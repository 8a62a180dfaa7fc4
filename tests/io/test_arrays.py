import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from conjunct._core.errors import InputError
from conjunct.io.arrays import read_array
from conjunct.io.checkpoints import CheckpointFolder
from conjunct.io.idx import read_idx, read_mnist

FIXTURES = Path(__file__).parents[1] / "fixtures"
VALUES = np.arange(12.0).reshape(4, 3)


def test_arrays_are_read_by_name_or_as_the_only_one(tmp_path):
    np.save(tmp_path / "a.npy", VALUES)
    np.savez(tmp_path / "one.npz", VALUES)
    np.savez_compressed(tmp_path / "two.npz", early=-VALUES, late=VALUES)
    for name, key in [("a.npy", None), ("one.npz", None), ("two.npz", "late")]:
        np.testing.assert_array_equal(read_array(tmp_path / name, key), VALUES)
    with pytest.raises(InputError, match=r"'early', 'late'\. Name one with --key"):
        read_array(tmp_path / "two.npz")
    with pytest.raises(InputError, match="Did you mean 'late'"):
        read_array(tmp_path / "two.npz", "lates")


@pytest.mark.parametrize(("save", "name"), [(np.save, "a.npy"), (np.savez, "a.npz")])
def test_python_objects_are_not_unpickled(tmp_path, save, name):
    save(tmp_path / name, np.array([{"a": 1}]))
    with pytest.raises(InputError, match="Python objects are not read"):
        read_array(tmp_path / name)


def idx_bytes(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def test_mnist_is_read_gzipped_or_not(tmp_path):
    images = np.random.default_rng(0).integers(256, size=(10, 28, 28), dtype=np.uint8)
    labels = np.arange(10, dtype=np.uint8)
    (tmp_path / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx_bytes(images)))
    (tmp_path / "train-labels-idx1-ubyte").write_bytes(idx_bytes(labels))
    (tmp_path / "t10k-images.idx3-ubyte").write_bytes(idx_bytes(images[::-1]))
    with pytest.raises(InputError, match="no file t10k-labels"):
        read_mnist(tmp_path)
    (tmp_path / "t10k-labels.idx1-ubyte").write_bytes(idx_bytes(labels[::-1]))
    digits = read_mnist(tmp_path)
    np.testing.assert_array_equal(digits.train.images, images)
    np.testing.assert_array_equal(digits.test.images, images[digits.test.labels])


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.idx"])
def test_a_damaged_file_gives_an_array_or_our_own_error(tmp_path, name):
    path, read = tmp_path / name, read_idx if name == "a.idx" else read_array
    if name == "a.idx":
        path.write_bytes(idx_bytes(VALUES.astype(np.uint8)))
    else:
        (np.save if name == "a.npy" else np.savez_compressed)(path, VALUES)
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError):
            read(path)
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.integers(len(whole))] = rng.integers(256)
        path.write_bytes(damaged)
        try:
            assert isinstance(read(path), np.ndarray)
        except InputError as error:
            assert name in str(error)


def test_the_first_checkpoint_format_still_opens():
    checkpoint = CheckpointFolder(FIXTURES).load("checkpoint-v1")
    assert checkpoint.step == 7
    assert checkpoint.arrays["readout.weight/value"].tolist() == [[0.5, -2.0]]


def test_a_truncated_or_newer_checkpoint_is_explained(tmp_path):
    whole = (FIXTURES / "checkpoint-v1.safetensors").read_bytes()
    (tmp_path / "cut.safetensors").write_bytes(whole[:-3])
    header = {"format": "conjunct-checkpoint", "version": "2", "step": "1"}
    safetensors.numpy.save_file({"a": VALUES}, tmp_path / "new.safetensors", header)
    folder = CheckpointFolder(tmp_path)
    assert folder.load("absent") is None
    with pytest.raises(InputError, match="not a whole checkpoint"):
        folder.load("cut")
    with pytest.raises(InputError, match="newer conjunct"):
        folder.load("new")
