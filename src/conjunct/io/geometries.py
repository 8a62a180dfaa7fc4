"""Geometry files: JSON that gives each term's salience, by the names of its components."""

import json
from collections.abc import Sequence
from pathlib import Path

from conjunct._core.errors import InputError
from conjunct.io.files import PathLike, write_text
from conjunct.kernel.geometry import Geometry

FORMAT = "conjunct-geometry"
VERSION = 1


def write_geometry(
    geometry: Geometry, path: PathLike, components: Sequence[str] | None = None
) -> None:
    """Save a geometry. One that is not given by term needs the names of its ``components``."""
    components = components or geometry.components
    if components is None:
        raise InputError(f"the geometry {geometry} has no names of its own. Pass components=.")
    terms = [
        {"components": list(term), "salience": salience}
        for term, salience in geometry.saliences(components).items()
    ]
    content = {"format": FORMAT, "version": VERSION, "components": list(components), "terms": terms}
    write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", path)


def read_geometry(path: PathLike) -> Geometry:
    """Open a geometry file. Terms that it leaves out have salience 0."""
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f'{path} is not a geometry file, which has "format": "{FORMAT}".')
    if not isinstance(content.get("version"), int):
        raise InputError(f'{path} needs a "version" that is a whole number, such as {VERSION}.')
    if content["version"] != VERSION:
        raise InputError(
            f"{path} has format version {content['version']}, and this release reads "
            f"version {VERSION}. Upgrade conjunct."
        )
    try:
        components = _names(content["components"])
        saliences = {_names(term["components"]): term["salience"] for term in content["terms"]}
        if len(saliences) < len(content["terms"]):
            raise InputError("the geometry names a term twice.")
        return Geometry.from_saliences(saliences or {(): 0.0}, components)
    except (KeyError, TypeError):
        raise InputError(
            f'{path} needs "components", a list of names, and "terms", each with its own '
            '"components" and a "salience".'
        ) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _names(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise TypeError
    return tuple(value)
