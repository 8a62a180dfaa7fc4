import contextlib
import csv
import gzip
import io
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest

from conjunct._core.errors import ConjunctError, InputError, LimitError
from conjunct.io.tables import grid
from conjunct.io.tables.read import read_table
from conjunct.tasks.numbers import as_numbers
from conjunct.tasks.task import Task

HEADER = ["drug", "strain", "growth", "set"]
ITEMS = ["None", "NA", "007", "00101", "+", "-", "é a", "1,2-diol", 'a "b"', "x;y", "#3", "wt"]


def generated(seed):
    """Rows of a full grid of awkward items, with a number and a split."""
    rng = random.Random(seed)
    drugs, strains = rng.sample(ITEMS, 4), rng.sample(ITEMS, 3)
    return [
        [drug, strain, f"{rng.uniform(-9, 9):.2f}", "test" if i > 1 and j else "train"]
        for i, drug in enumerate(drugs)
        for j, strain in enumerate(strains)
    ]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue().encode()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return saved(book)


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def typed(rows):
    return [[a, b, float(y), split] for a, b, y, split in rows]


def commas(rows):
    return [[a, b, y.replace(".", ","), split] for a, b, y, split in rows]


FORMS = {
    "plain": lambda r: delimited([HEADER, *r]),
    "tabs": lambda r: delimited([HEADER, *r], delimiter="\t"),
    "bars": lambda r: delimited([HEADER, *r], delimiter="|"),
    "spaces": lambda r: delimited([HEADER, *r], delimiter=" ", quoting=csv.QUOTE_ALL),
    "decimal commas": lambda r: delimited([HEADER, *commas(r)], delimiter=";"),
    "quoted decimal commas": lambda r: delimited([HEADER, *commas(r)]),
    "declared delimiter": lambda r: b"sep=;\n" + delimited([HEADER, *r], delimiter=";"),
    "old mac": lambda r: delimited([HEADER, *r], lineterminator="\r"),
    "utf-16": lambda r: delimited([HEADER, *r]).decode().encode("utf-16"),
    "cp1252": lambda r: delimited([HEADER, *r]).decode().encode("cp1252"),
    "gzip": lambda r: gzip.compress(delimited([HEADER, *r])),
    "title": lambda r: delimited([["Growth, by drug"], [], ["Run", "2024"], HEADER, *r]),
    "wide title": lambda r: b"Growth, by drug, strain, and day\n\n" + delimited([HEADER, *r]),
    "wide comments": lambda r: b"# a, b, c, d\n# e, f, g, h\n" + delimited([HEADER, *r]),
    "wide footer": lambda r: delimited([HEADER, *r]) + b"\nSource: us, 2024\n",
    "padded title": lambda r: delimited([["Growth", "", "", ""], HEADER, *r]),
    "title, semicolons": lambda r: b"A, b\nC, d\n" + delimited([HEADER, *commas(r)], delimiter=";"),
    "groups above": lambda r: delimited([["Factors", "", "Result", ""], HEADER, *r]),
    "full groups above": lambda r: delimited([["Factor", "Factor", "Result", "Use"], HEADER, *r]),
    "units below": lambda r: delimited([HEADER, ["", "", "(OD)", ""], *r]),
    "labels below": lambda r: delimited([HEADER, ["Agent", "Line", "Density", "Use"], *r]),
    "empty rows": lambda r: delimited([[], HEADER, *r[:3], [""] * 4, [], *r[3:], []]),
    "empty columns": lambda r: delimited(
        [["", *row[:2], "", *row[2:], ""] for row in [HEADER, *r]]
    ),
    "stray spaces": lambda r: delimited([[f" {c}\xa0" for c in row] for row in [HEADER, *r]]),
    "capitals": lambda r: delimited([[name.upper() for name in HEADER], *r]),
    "index": lambda r: pd.DataFrame(r, columns=HEADER).to_csv().encode(),
    "row names": lambda r: delimited([HEADER, *([i, *row] for i, row in enumerate(r))]),
    "repeated names": lambda r: delimited([[*HEADER, "n", "n"], *([*row, 1, 2] for row in r)]),
    "joined files": lambda r: delimited([HEADER, *r[:5], HEADER, *r[5:]]),
    "comments": lambda r: delimited([["# a"], HEADER, *r[:5], ["# b"], *r[5:]]),
    "footer": lambda r: delimited([HEADER, *r, ["Total", "", "3.5", ""], [], ["Source: us"]]),
    "workbook": lambda r: workbook(data=[HEADER, *typed(r)], notes=[["Run by us"]]),
    "offset workbook": lambda r: workbook(a=[["Title"], [], *([None, *x] for x in [HEADER, *r])]),
    "parquet": lambda r: pd.DataFrame(typed(r), columns=HEADER).to_parquet(),
}


@pytest.fixture
def read(tmp_path):
    def call(data, **options):
        (tmp_path / "t").write_bytes(data.encode() if isinstance(data, str) else data)
        return read_table(tmp_path / "t", **options)

    return call


def make_task(frame):
    return Task.from_frame(frame, components=HEADER[:2], target="growth", split="set")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(4))
def test_an_ordinary_file_gives_the_rows_that_were_written(read, form, seed):
    rows = generated(seed)
    task = make_task(read(FORMS[form](rows)))
    assert not task.left_out
    for side, label in ((task.train, "train"), (task.test, "test")):
        expected = [row for row in rows if row[3] == label]
        assert task.combinations(side.codes).to_numpy().tolist() == [r[:2] for r in expected]
        assert side.y.tolist() == [float(row[2]) for row in expected]


@pytest.mark.parametrize("form", ["title", "units below", "footer", "row names", "joined files"])
def test_nothing_is_skipped_without_a_note(read, form):
    assert read(FORMS[form](generated(0))).attrs["notes"]
    assert not read(FORMS["plain"](generated(0))).attrs["notes"]


@pytest.mark.parametrize("position", [0, 1, 11])
def test_a_stray_word_is_named_by_its_row_in_the_file(read, position):
    rows = generated(0)
    rows[position][2] = "failed"
    with pytest.raises(InputError, match=f"row {position + 4}: 'failed' in column 'growth'"):
        make_task(read(delimited([["Title"], [], HEADER, *rows])))


@pytest.mark.parametrize("columns", [slice(None), slice(0, 2)])
def test_a_file_with_no_header_needs_names(read, columns):
    rows = [row[columns] for row in generated(1)]
    with pytest.raises(InputError, match=r"looks like data.*--columns"):
        read(delimited(rows))
    assert read(delimited(rows), columns=HEADER[columns]).to_numpy().tolist() == rows


def test_under_a_named_header_row_only_units_are_skipped(read):
    rows = generated(0)
    assert len(read(FORMS["units below"](rows), header_row=1)) == len(rows)
    assert len(read(FORMS["labels below"](rows), header_row=1)) == len(rows) + 1


def test_rows_of_any_width_keep_their_cells_across_batches(read, monkeypatch):
    monkeypatch.setattr(grid, "_BATCH_CELLS", 3)
    frame = read("Title\nand\nmore\nlines\na,b,c\nu,v,1\nu\nu,w\nx,v,2\n", header_row=5)
    assert frame.to_dict("list") == {
        "a": list("uuux"),
        "b": ["v", "", "w", "v"],
        "c": ["1", "", "", "2"],
    }


def test_numbers_may_be_column_names(read):
    assert list(read("kind,0,1\n" + "a,1.5,2\nb,2,3\n" * 3)) == ["kind", "0", "1"]
    assert list(read("0,1\n5,6\n7,8\n", header_row=1)) == ["0", "1"]


def test_a_workbook_spells_a_number_one_way_and_fills_merged_cells(read):
    book = openpyxl.Workbook()
    for row in [["a", "b"], ["x", 1], [None, 1.0], ["y", "1"], ["y", "007"], ["y", 0.1]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    assert read(saved(book)).to_dict("list") == {
        "a": ["x", "x", "y", "y", "y"],
        "b": ["1", "1", "1", "007", "0.1"],
    }


def test_several_sheets_need_a_name(read):
    data = workbook(First=[HEADER, *generated(0)], Second=[HEADER, *generated(1)])
    with pytest.raises(InputError, match=r"'First', 'Second'.*--sheet"):
        read(data)
    assert read(data, sheet="second").to_numpy().tolist() == generated(1)
    with pytest.raises(InputError, match="Did you mean 'Second'"):
        read(data, sheet="Secnd")


def test_parquet_numbers_are_exact_and_nulls_are_blank(read):
    values = np.random.default_rng(0).normal(size=50) * 10.0 ** np.arange(-25, 25)
    frame = pd.DataFrame({"y": values, "n": pd.array([2**60 + 1, None] * 25, "Int64")})
    table = read(frame.to_parquet())
    assert as_numbers(table, "y").tolist() == values.tolist()
    assert list(table["n"][:2]) == [str(2**60 + 1), ""]


def test_where_takes_alternatives_within_a_column(read):
    text = "a,b,y\nx,1.0,5\ny,1.0,6\nz,1.0,7\nx,2.0,8\n"
    assert list(read(text, where=[("A", "x"), ("a", "z"), ("b", "1")])["y"]) == ["5", "7"]
    assert list(read(text, where={"a": ["x", "y"]}).index) == [2, 3, 5]


def test_a_repeated_name_must_be_told_apart(read):
    frame = read("a,y,y\nu,1,2\nv,3,4\n")
    with pytest.raises(InputError, match=r"'y \(1\)', 'y \(2\)'"):
        as_numbers(frame, "y")
    assert list(as_numbers(frame, "y (2)")) == [2, 4]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a,b,y\nu,v,1\nu,v\nu,w,2\n", "fewer cells"),
        ('a,b,y\nu,",1\nu,v,2\nu,",3\nu,w,4\n', "stray quote"),
    ],
)
def test_suspect_rows_get_a_note(read, text, note):
    assert any(note in text for text in read(text).attrs["notes"])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\n", {}, "no rows"),
        (workbook(), {}, "every sheet"),
        ('a,b\nu,1\n"v,2\nw,3\n', {}, "row 3: a quote opens"),
        ('a,b\nu,1\n"', {}, "row 3: a quote opens"),
        ("a,b,y\nu,v,1\nu,v,1,5\nu,w,2\n", {}, "row 3: 4 cells, but the header has 3"),
        ("a,b,y\nu,v,1,5\nu,w,2,5\nx,w,2,5\n", {}, "row 2: 4 cells"),
        ("a,b\nu,1\n", {"header_row": 9}, "nothing in row 9"),
        ("u,1\nv,2\n", {"columns": ["a"]}, "gives 1 name, but"),
        ("a,b\nu,1\n", {"sheet": "x"}, "not a workbook"),
        ("a,b\nu,1\n", {"delimiter": "::"}, "one character"),
        ("a,b\nu,1\n", {"where": {"a": "w"}}, "no row of"),
        ("a,b\nu,1\nv,2\n", {"where": {"a": "u", "b": 2}}, "at once"),
    ],
)
def test_what_cannot_be_read_is_explained(read, data, options, message):
    with pytest.raises(InputError, match=message):
        read(data, **options)


def test_damaged_parquet_is_explained_in_one_line(read):
    data = FORMS["parquet"](generated(0))
    with pytest.raises(InputError, match=r"\Acannot read [^\n]* as Parquet [^\n]*\Z"):
        read(data[:5] + bytes(len(data) - 13) + data[-8:])


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 10)
    with pytest.raises(LimitError):
        read(FORMS["plain"](generated(0)))


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_file_gives_a_task_or_our_own_error(read, form):
    rng = random.Random(form)
    for _ in range(12):
        data = bytearray(FORMS[form](generated(0)))
        for _ in range(rng.randint(1, 5)):
            start = rng.randrange(len(data) + 1)
            junk = bytes(rng.choices(b"\"',;\t\n\r\0 #=-.1e\xff\xc3", k=rng.randint(0, 3)))
            data[start : start + rng.choice([0, 1, 3, 40, 400])] = junk
        with contextlib.suppress(ConjunctError):
            task = make_task(read(bytes(data)))
            assert np.isfinite(task.train.y).all()


def test_any_short_text_gives_a_table_or_our_own_error(read):
    rng = random.Random(0)
    pieces = ["a", "b", "1", "2,5", ",", ",", ";", "\t", " ", '"', "\n", "\n", "#", "Total", "NA"]
    for _ in range(400):
        with contextlib.suppress(ConjunctError):
            frame = read("".join(rng.choices(pieces, k=rng.randint(0, 24))))
            assert frame.columns.is_unique
            assert frame.notna().all(axis=None)


@pytest.mark.parametrize(
    ("name", "separator"),
    [("gb1.csv", ","), ("buchwald_hartwig.csv", ","), ("maize.txt", "\t")],
)
def test_real_tables_agree_with_pandas(data, name, separator):
    path = data / "tables" / name
    expected = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
    frame = read_table(path)
    assert frame.to_dict("list") == expected.apply(lambda c: c.str.strip()).to_dict("list")
    assert not frame.attrs["notes"]


def test_packed_gb1_is_the_same_task_as_the_derived_table(data):
    full = read_table(data / "tables" / "gb1_full.csv.zip")
    packed = Task.from_frame(full, letters="Variants", target="fitness", split="two_vs_rest")
    frame = read_table(data / "tables" / "gb1.csv")
    task = Task.from_frame(
        frame, components=frame.columns[:4], target="fitness", split="two_vs_rest"
    )
    assert packed.left_out == {"blank split": 140_628}
    assert packed.items == task.items
    np.testing.assert_array_equal(packed.test.codes, task.test.codes)
    np.testing.assert_allclose(packed.train.y, task.train.y)


BODY = "".join(
    f"{a},{b},{n}\n" for n, (a, b) in enumerate(zip("xxxzzzwww", "pqr" * 3, strict=True))
)


@pytest.mark.parametrize(
    ("text", "n_rows"),
    [
        ("s,v,o\nchef,cut,bread\n" + "boy,eat,soup\ngirl,drink,milk\n" * 2, 5),
        ("a,b,y\nwt,wt,n.d.\n" + BODY, 10),
        ("op,n,y\nmax,1,2\nmax,2,3\nmin,1,1\nmin,2,0\nmean,2,\n", 5),
        ("verb,r,comment\ncut,7,\neat,6,odd\nsum,5,\n", 3),
        ("a,b,y\n" + BODY + "Total,p,7\n", 10),
        ("a,b,y,\nx,p,1,\nx,q,2,ok\nz,p,3,ok\nz,q,4,bad\n", 4),
        ("a,b,y\n" + BODY + "Mean,,4\nSD,,2.7\n", 9),
        ("a,b,y\n" + BODY + "Total,Total,36\n", 9),
        ("a,b,y\nx,p,1\n# plate 2, redone\nx,q,2\nz,q,3\n", 3),
        ("# made by foo\na b y\nx p 1\n# second half\nx q 2\nz q 3\n", 3),
    ],
)
def test_data_is_told_from_what_only_looks_like_it(read, text, n_rows):
    frame = read(text)
    assert len(frame) == n_rows
    assert frame.columns[0] in ("s", "a", "op", "verb")


def test_a_stray_word_in_the_first_row_is_an_error_too(read):
    with pytest.raises(InputError, match=r"row 2: 'n\.d\.'"):
        as_numbers(read("a,b,y\nwt,wt,n.d.\n" + BODY), "y")


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_what_numpy_saves_is_read_under_its_names(tmp_path, delimiter):
    values = np.arange(12.0).reshape(4, 3)
    np.savetxt(tmp_path / "t", values, delimiter=delimiter, header=delimiter.join("aby"))
    frame = read_table(tmp_path / "t")
    assert [as_numbers(frame, name).tolist() for name in "aby"] == values.T.tolist()
