"""Open a file as people save it: packed or not, in any encoding, with any line ending."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, TextIO, cast

from conjunct._core.errors import InputError, quoted
from conjunct.io.files import PathLike

STANDARD_INPUT = "-"

_BLOCK = 1 << 20
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_BYTE_ORDER_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it goes first.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1259), 874, 932, 936, 949, 950)]


@dataclass(frozen=True)
class TextFile:
    """An open text.

    Attributes:
        name: What to call it in messages.
        stream: Its text, with no byte order mark and every line ending in ``\\n``. It can seek.
        notes: What the user should know: that the encoding was a guess, if it was.
    """

    name: str
    stream: TextIO
    notes: tuple[str, ...]


def display_name(path: PathLike) -> str:
    """What to call an input in messages."""
    return "standard input" if os.fspath(path) == STANDARD_INPUT else os.fspath(path)


@contextmanager
def open_text(path: PathLike, encoding: str | None = None) -> Iterator[TextFile]:
    """Stream the text of a file, or of standard input for ``-``.

    Damage met while the block reads is raised as an ``InputError`` that names the file.
    """
    with open_bytes(path) as raw, decoded(raw, display_name(path), encoding) as text:
        yield text


@contextmanager
def open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """The bytes of a file as a seekable stream, unpacked if it is zip, gzip, bzip2 or xz."""
    name = display_name(path)
    with ExitStack() as stack:
        raw = _seekable(path, stack)
        try:
            yield _unpacked(raw, name, stack)
        except _DAMAGE as error:
            raise InputError(f"{name} is damaged or cut short ({error}). Copy it again.") from error


@contextmanager
def decoded(raw: IO[bytes], name: str, encoding: str | None = None) -> Iterator[TextFile]:
    """A seekable stream of bytes as text, in the encoding given or else the one detected."""
    notes: tuple[str, ...] = ()
    encoding = encoding or _declared_encoding(raw, name)
    if encoding is None:
        encoding = _guess_code_page(raw, name)
        notes = (
            f"{name} is not UTF-8, and was read as {encoding}. "
            "If letters look wrong, name its encoding with --encoding.",
        )
    raw.seek(0)
    try:
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        stream = io.TextIOWrapper(raw, "utf-8-sig" if is_utf8 else encoding)
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    try:
        yield TextFile(name, stream, notes)
    except UnicodeError as error:
        raise InputError(
            f"{name} is not valid {encoding} text. Name its encoding with --encoding."
        ) from error


def is_workbook(raw: IO[bytes]) -> bool:
    """Whether these bytes are a spreadsheet: xlsx, xlsb, xls or ods."""
    head = peek(raw, 4)
    if head != b"PK\x03\x04":
        return head == b"\xd0\xcf\x11\xe0"
    with zipfile.ZipFile(raw) as archive:
        names = archive.namelist()
    raw.seek(0)
    return any(name.startswith("xl/workbook.") or name == "content.xml" for name in names)


def peek(raw: IO[bytes], size: int) -> bytes:
    """The first bytes of a stream, which is left at its start."""
    raw.seek(0)
    head = raw.read(size)
    raw.seek(0)
    return head


def _seekable(path: PathLike, stack: ExitStack) -> IO[bytes]:
    """Open the file. A pipe is copied to a scratch file, since detection reads it twice."""
    if os.fspath(path) == STANDARD_INPUT:
        source: IO[bytes] = sys.stdin.buffer
    else:
        try:
            source = stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
        except OSError as error:
            if Path(path).is_dir():
                raise InputError(f"{path} is a folder. Name a file.") from error
            raise InputError(f"cannot read {path}: {error.strerror}.") from error
        if source.seekable():
            return source
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(source, copy)
    return copy


def _unpacked(raw: IO[bytes], name: str, stack: ExitStack) -> IO[bytes]:
    head = peek(raw, 10)
    if head.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=raw, mode="rb")))
    if head.startswith(b"BZh") and head.endswith(b"1AY&SY"):
        return stack.enter_context(bz2.BZ2File(raw))
    if head.startswith(b"\xfd7zXZ\x00"):
        return stack.enter_context(lzma.LZMAFile(raw))
    try:
        if head.startswith(b"PK\x03\x04") and not is_workbook(raw):
            return _only_member(stack.enter_context(zipfile.ZipFile(raw)), name)
    except (RuntimeError, UnicodeError) as error:  # A password, or a method that Python lacks.
        raise InputError(f"cannot unzip {name} ({error}). Unzip it first.") from error
    return raw


def _only_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    members = [
        member
        for member in archive.namelist()
        if not member.endswith("/") and not PurePosixPath(member).name.startswith(".")
    ]
    if len(members) != 1:
        raise InputError(
            f"{name} holds {len(members)} files ({quoted(members, 5)}). Unzip it, and name one."
        )
    return archive.open(members[0])


def _declared_encoding(raw: IO[bytes], name: str) -> str | None:
    """The Unicode encoding that the bytes show themselves to be in, if any."""
    head = peek(raw, 4096)
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    if 0 in head:
        # ASCII letters in UTF-16 have a zero byte, always on the same side.
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > max(len(head) // 8, 8 * min(even, odd)):
            return "utf-16-be" if even > odd else "utf-16-le"
        raise InputError(f"{name} is not a text file. Save it as text, in UTF-8.")
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        while block := raw.read(_BLOCK):
            decoder.decode(block)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return None
    return "utf-8"


def _guess_code_page(raw: IO[bytes], name: str) -> str:
    """The likeliest Windows code page, judged on the lines that are not ASCII."""
    from charset_normalizer import from_bytes

    raw.seek(0)
    sample = bytearray()
    for line in raw:
        if not line.isascii():
            sample += line
        if len(sample) > _BLOCK // 16:
            break
    _refuse_mixed(bytes(sample), name)
    if _looks_western(bytes(sample)):
        return "cp1252"
    best = from_bytes(bytes(sample), cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else "latin-1"


def _is_utf8(line: bytes) -> bool:
    return line.decode("utf-8", "ignore").encode() == line


def _refuse_mixed(sample: bytes, name: str) -> None:
    """Refuse UTF-8 joined to something else: any one reading would spell a word in two ways."""
    lines = [line for line in sample.splitlines() if not line.isascii()]
    if sum(map(_is_utf8, lines)) * 4 >= len(lines):
        raise InputError(
            f"{name} is partly UTF-8 and partly not. "
            "Save it again as UTF-8, or name its encoding with --encoding."
        )


def _looks_western(sample: bytes) -> bool:
    """Whether cp1252 gives accented letters among plain ones.

    Statistics misjudge the few words of a table, and this code page is by far the commonest.
    """
    try:
        text = sample.decode("cp1252")
    except UnicodeDecodeError:
        return False
    marks = bytes(byte > 127 for byte in sample)
    return b"\1\1\1" not in marks and not set(text) & set("¹¾¥¯")
