import gzip
import io
import subprocess
import sys
import zipfile
from datetime import date

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from forewarn.errors import InputError
from forewarn.reading.files import limits

TABLE = "firm,year,cash|a,2018,1.5|b,2018,2"
ROWS = [("a", 2018, 1.5), ("b", 2018, 2)]


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace("|", "\r"),
        "sep=;|" + TABLE.replace(",", ";"),
        "A report, in brief||" + TABLE + "||Source: us",
        "Details,,Values|" + TABLE + "|,,|Total,,3.5",
        " FIRM , Year ,Cash,|a, 2018, 1.5,|   |b, 2018, 2,",
        "\ufefffirm,year,cash|a,2018,1.5|firm,year,cash|b,2018,2",
        ",firm,year,cash|0,a,2018,1.5|1,b,2018,2",
        "firm,year,item,value|a,2018,cash,1.5|b,2018,cash,2",
        "firm,item,2018|a,cash,1.5|b,cash,2",
        "firm,cash_2018,cash_2019|a,1.5,|b,2,",
        ",2018,2019|firm,cash,cash|a,1.5,|b,2,",
    ],
)
def test_tables_as_people_lay_them_out(read, text):
    assert read(text).rows.rows() == ROWS


@pytest.mark.parametrize("oddity", ["", '|"z", "2018", "1,234.5"', "|z,2018,--,,", "||Source: us"])
def test_a_large_file_is_read_like_a_small_one(read, oddity):
    body = "".join(f"|{600000 + n},2018,{n}.5" for n in range(2000))
    rows = read(f"A title||firm,year,cash{body}|000007,2018,(3){oddity}").rows
    assert rows.head(2001).rows() == [
        ("000007", 2018, -3),
        *((str(600000 + n), 2018, n + 0.5) for n in range(2000)),
    ]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("gbk", "某某银行"),
        ("utf-16", "某某银行"),
        ("utf-8-sig", "某某银行"),
        ("utf-8", "A−B"),
        ("cp1252", "Société X"),
        ("cp1252", "Müller"),
        ("big5", "台灣水泥"),
        ("gb18030", "㐀某某银行"),
    ],
)
def test_encodings(read, file, told, encoding, name):
    found = read(file(f"firm,name,year,cash|a,{name},2018,1", encoding=encoding))
    assert found.firms["name"][0] == name
    assert ("decoded as" in told(found)) != encoding.startswith("utf-8")


@pytest.mark.parametrize(
    ("encoding", "head", "last"),
    [
        ("gbk", "代码,名称,年份,cash", "Z"),
        ("cp1252", "firm,name,year,cash", "Dürr AG"),
        ("utf-16", "代码,名称,年份,cash", "中国船舶"),
    ],
)
def test_a_few_foreign_words_in_a_long_table(read, file, encoding, head, last):
    body = "".join(f"|{n},Acme Corp,2018,{n}.5" for n in range(9000))
    found = read(file(f"{head}{body}|z,{last},2018,1", encoding=encoding))
    assert found.firms.row(-1) == ("z", last)


def test_one_chinese_name_in_every_row(read, file):
    body = "".join(f"|a,某某股份,{year},1" for year in range(1950, 2050))
    assert read(file(f"firm,name,year,cash{body}", encoding="gbk")).firms["name"][0] == "某某股份"


def test_a_zip_made_on_chinese_windows(read, tmp_path):
    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode("gbk"), 0

    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(Member("数据说明.txt"), "Not a table")
        archive.writestr(Member("某某股份资产负债表.csv"), "year,cash\n2018,1")
    assert read(tmp_path / "a.zip").rows.rows() == [("某某股份", 2018, 1)]


def test_the_encoding_can_be_named(read, file):
    path = file("firm,name,year,cash|a,台灣水泥,2018,1", encoding="big5")
    assert read(path, encoding="big5").firms["name"][0] == "台灣水泥"
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(InputError, match="--encoding"):
            read(path, encoding=wrong)


def test_typed_formats_and_frames(read, tmp_path):
    frame = pd.DataFrame(ROWS, columns=["firm", "year", "cash"])
    frame.to_stata(tmp_path / "a.dta", write_index=False)
    pl.DataFrame(frame.to_dict("list")).write_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.gz").write_bytes(gzip.compress(TABLE.replace("|", "\n").encode()))
    indexed = frame.astype({"firm": "category"}).set_index(["firm", "year"])
    for source in (*tmp_path.iterdir(), frame, indexed, pl.scan_parquet(tmp_path / "a.parquet")):
        found = read(source)
        assert found.rows.rows() == ROWS
        assert [len(digest) for digest in found.hashes.values()] == [64]


@pytest.mark.parametrize(
    ("version", "encoding", "names", "industry"),
    [
        (114, "gbk", ["某某股份", "平安实业"], "制造业"),
        (117, "gbk", ["某某股份", "平安实业"], "制造业"),
        (117, "cp1252", ["Müller Söhne", "Société Générale"], "Bäckerei"),
        (118, None, ["某某股份", "Müller"], "Bäckerei"),
    ],
)
def test_stata_text_in_the_systems_code_page(read, tmp_path, version, encoding, names, industry):
    def saved(text):
        return text.encode(encoding).decode("latin-1") if encoding else text

    frame = pd.DataFrame({"firm": ["a", "b"], "name": map(saved, names), "year": 2018, "cash": 1})
    frame["industry"] = pd.Categorical([saved(industry)] * 2)
    frame.to_stata(tmp_path / "a.dta", write_index=False, version=version)
    for given in (None, encoding):
        firms = read(tmp_path / "a.dta", encoding=given).firms
        assert firms.select("name", "industry").rows() == [(name, industry) for name in names]


@pytest.mark.parametrize("encoding", [None, "gbk"])
def test_a_stata_name_cut_inside_a_character(read, tmp_path, encoding):
    names = [
        x.encode("gbk")[:9].decode("latin-1") for x in ("某某股份有限公司", "平安实业", "万科")
    ]
    frame = pd.DataFrame({"firm": ["a", "b", "c"], "name": names, "year": 2018, "cash": 1})
    frame.to_stata(tmp_path / "a.dta", write_index=False, version=117)
    firms = read(tmp_path / "a.dta", encoding=encoding).firms
    assert firms["name"].to_list() == ["某某股份", "平安实业", "万科"]


def test_a_bad_byte_far_into_utf8_is_found(read, tmp_path):
    rows = "".join(f"{firm},某某股份,2018,1\n" for firm in range(9000))
    (tmp_path / "a.csv").write_bytes(f"firm,name,year,cash\n{rows}".encode() + b"z,\xb4,2018,1")
    with pytest.raises(InputError, match=r"isn't utf-8 text .*--encoding"):
        read(tmp_path / "a.csv")


def test_a_pandas_frame_of_mixed_and_nullable_types(read):
    frame = pd.DataFrame(
        {
            "firm": [1, "2"],
            "date": pd.to_datetime(["2018-12-31"] * 2),
            "cash": [1.5, "--"],
            "x": pd.array([None, 3], "Int64"),
        }
    )
    end = date(2018, 12, 31)
    assert read(frame).rows.rows() == [("1", 2018, end, 1.5, None), ("2", 2018, end, None, 3)]


def test_arff(read, file):
    text = (
        "% a|@relation r|@attribute 'net worth' numeric|@attribute class {0,1}|@data|1.5,0|% b|?,1"
    )
    assert read(file(text, "a.arff"), label="class").rows.to_dict(as_series=False) == {
        "net worth": [1.5, None],
        "class": [0, 1],
    }


def test_a_workbooks_tables_are_joined_and_its_notes_passed_over(read, workbook):
    path = workbook(
        Notes=[["Exported on", "1 May 2020"], ["By", "desk 4"]],
        Balance=[[], ["", "firm", "year", "cash"], ["", 1, 2018, 1e-12]],
        Income=[["firm", "date", "revenue"], ["1", date(2018, 12, 31), "1,234"]],
    )
    assert read(path).rows.select("firm", "cash", "revenue").rows() == [("1", 1e-12, 1234)]
    assert read(path, sheet=["Income"]).items == ("revenue",)
    with pytest.raises(InputError, match="Notes, Balance, Income"):
        read(path, sheet=["Cash"])


def test_a_sheet_for_each_year(read, workbook):
    path = workbook(FY2018=[["firm", "cash"], ["a", 1]], FY2019=[["firm", "cash"], ["a", 2]])
    assert read(path).rows.rows() == [("a", 2018, 1), ("a", 2019, 2)]


def test_a_workbook_whose_declared_size_is_wrong(read, workbook, tmp_path):
    path = workbook(a=[["firm", "year", "cash"], *ROWS])
    with zipfile.ZipFile(path) as right, zipfile.ZipFile(tmp_path / "wrong.xlsx", "w") as wrong:
        for name in right.namelist():
            wrong.writestr(name, right.read(name).replace(b'ref="A1:C3"', b'ref="A1"'))
    assert read(tmp_path / "wrong.xlsx").rows.rows() == ROWS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"firm,year,cash\n", "no rows"),
        (b"0.5,-1.5\n0.25,2.5", "header row"),
        (b"firm,year,cash,cash\na,2018,1,2", "two different columns"),
        (b"firm,year,cash\na,2018,1\nb,2018,1,234", "row 3.*quote the cells"),
        (b'firm,year,cash,name\na,2018,1,"A\nb,2018,2,B\nc,2018,3,C', "Close its quote"),
        (b"PK\x03\x04 cut short", "can't be unpacked"),
        (gzip.compress(b"firm,year\n" * 99)[:-9], "can't be unpacked"),
        (b"PAR1 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 locked", "can't be opened"),
        (b"<html><table>", "web page"),
        (bytes(range(256)), "--encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, tmp_path, data, message):
    (tmp_path / "bad.csv").write_bytes(data)
    with pytest.raises(InputError, match=f"bad.csv.*{message}"):
        read(tmp_path / "bad.csv")


@pytest.mark.parametrize("method", ["DEFLATED", "BZIP2", "LZMA", "ZSTANDARD"])
def test_a_zip_of_any_compression_is_read_or_refused_as_damaged(read, tmp_path, method):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w", getattr(zipfile, f"ZIP_{method}")) as archive:
        archive.writestr("表.csv", TABLE.replace("|", "\n"))
    assert read(path).rows.rows() == ROWS
    whole = path.read_bytes()
    for damaged in whole[:41] + b"\xff" * 8 + whole[49:], whole.replace("表".encode(), b"\xff" * 3):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=r"a\.zip can't be unpacked"):
            read(path)


def test_a_missing_file_and_an_empty_folder(read, tmp_path):
    with pytest.raises(InputError, match="no file or folder"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="holds no table"):
        read(tmp_path)


@pytest.mark.parametrize("what", ["bytes", "bytes when unpacked", "rows", "columns", "files"])
def test_limits(read, tmp_path, monkeypatch, what):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", TABLE.replace("|", "\n"))
        archive.writestr("readme.txt", "")
    monkeypatch.setitem(limits.LIMITS, what, 1)
    with pytest.raises(InputError, match=f"over the limit of 1 {what}\\."):
        read(tmp_path / "a.zip")


def test_a_file_that_unpacks_out_of_all_proportion(read, tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"0" * 2**22) * 1000)
    with pytest.raises(InputError, match="unpacks to over 200 times"):
        read(tmp_path / "a.csv.gz")


def test_archives_nested_too_deeply(read, tmp_path):
    data = b"x"
    for _ in range(5):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("a.zip", data)
        data = packed.getvalue()
    (tmp_path / "a.zip").write_bytes(data)
    with pytest.raises(InputError, match="inside each other"):
        read(tmp_path / "a.zip")


def test_a_stray_cell_in_a_sheets_far_corner(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "firm")
        sheet.write("XFD20000", 1)
    with pytest.raises(InputError, match="cells in a sheet"):
        read(tmp_path / "a.xlsx")


def test_reading_loads_no_heavy_library(file, workbook):
    script = (
        "import sys; from forewarn.reading.options import ReadOptions;"
        "assert 'polars' not in sys.modules;"
        "from forewarn.reading.statements import read_statements;"
        "read_statements(sys.argv[1:], ReadOptions());"
        "assert not {'pandas', 'pyarrow', 'scipy'} & set(sys.modules)"
    )
    book = workbook(a=[["firm", "year", "cash", "eps"], ["a", 2019, 1]])
    done = subprocess.run([sys.executable, "-c", script, file(TABLE), book], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
