import bz2
import gzip
import io
import lzma
import sys
import zipfile

import pytest

from conjunct._core.errors import InputError
from conjunct.io.encoding import open_text

TEXT = "café,größe\nnaïve,25 °C\n"


def zipped(data, *others):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("folder/a.txt", *others):
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def call(data, encoding=None):
        (tmp_path / "a").write_bytes(data)
        with open_text(tmp_path / "a", encoding) as text:
            return text.stream.read(), text.notes

    return call


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_is_the_same_however_it_was_saved(read, pack, ending, encoding):
    text, notes = read(pack(TEXT.replace("\n", ending).encode(encoding)))
    assert text == TEXT
    assert bool(notes) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "пшеница,урожай\nкукуруза,высокий\nячмень,низкий\nрожь,средний\n"),
        ("cp932", "品種,収量\nこしひかり,高い\nあきたこまち,低い\nひとめぼれ,普通\n"),
    ],
)
def test_other_code_pages_are_detected(read, encoding, words):
    assert read(words.encode(encoding))[0] == words


def test_one_accent_far_down_the_file_is_found(read):
    text = "plain,line\n" * 200_000 + "é\n"
    assert read(text.encode("cp1252"))[0] == text


def test_a_named_encoding_wins(read):
    assert read("żółć".encode("cp1250"), "cp1250") == ("żółć", ())


def test_what_macos_adds_to_a_zip_is_ignored(read):
    assert read(zipped(b"a", "__MACOSX/._a.txt"))[0] == "a"


def test_standard_input_may_be_packed(monkeypatch):
    data = gzip.compress(TEXT.encode("utf-16"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    with open_text("-") as text:
        assert (text.name, text.stream.read()) == ("standard input", TEXT)


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (gzip.compress(TEXT.encode() * 99)[:-20], None, "cut short"),
        (zipped(b"a")[:-9], None, "cut short"),
        (zipped(b"a", "b.txt"), None, "holds 2 files"),
        (bytes(range(256)), None, "not a text file"),
        (TEXT.encode() + TEXT.encode("cp1252"), None, "partly UTF-8"),
        (TEXT.encode("cp1252"), "utf-8", "not valid utf-8"),
        (b"a", "klingon", "no encoding"),
        (b"a", "hex", "no encoding"),
    ],
)
def test_what_cannot_be_read_is_explained(read, data, encoding, message):
    with pytest.raises(InputError, match=message):
        read(data, encoding)
