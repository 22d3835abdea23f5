import openpyxl
import pytest

from tongueseg import DataError
from tongueseg.datasets.loading import SetOptions

PLAIN = "file,patient\np01.jpg,张三\np02.jpg,张三\n舌 3.jpg,李四\np04.jpg,王五\n"
EXPECTED = [f"patient {name}" for name in ("张三", "张三", "王五", "李四")]


def patients(folder, table):
    dataset = SetOptions(patient_table=table).read(folder)
    dataset.stop_on_errors()
    return [sample.group for sample in dataset.samples]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "gbk"),
        (PLAIN.replace(",", "\t"), "utf-16"),
        ("sep=|\n" + PLAIN.replace(",", "|"), "utf-8-sig"),
        ("Patients, spring 2026\n\n;\n" + PLAIN.replace(",", ";"), "utf-8"),
        (PLAIN.replace("p02.jpg,张三", "p02.jpg,"), "utf-8"),
        ("patient,photo1,photo2\n张三,p01,p02\n李四,舌 3,\n王五,p04\n", "utf-8"),
        ('patient,visits\n张三,"p01.jpg, p02.jpg"\n李四,舌 3.jpg\n王五,p04.jpg\n', "utf-8"),
    ],
    ids=["gbk", "unicode text", "sep", "title", "merged", "wide", "several in a cell"],
)
def test_csv_as_spreadsheets_save_it(four, tmp_path, text, encoding):
    (tmp_path / "table.csv").write_text(text, encoding)
    assert patients(four, tmp_path / "table.csv") == EXPECTED


def test_a_workbook_with_a_title_merged_cells_and_numbers(four, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (
        ["Study"],
        [],
        ["patient", "file"],
        [7, "p01"],
        [None, "p02"],
        [8, "舌 3"],
        [9, "p04"],
    ):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    book.save(tmp_path / "table.xlsx")
    assert patients(four, tmp_path / "table.xlsx") == [f"patient {n}" for n in (7, 7, 9, 8)]
    sheet["A7"] = 110101199003071234
    book.save(tmp_path / "table.xlsx")
    with pytest.raises(DataError, match="rounded"):
        patients(four, tmp_path / "table.xlsx")


@pytest.mark.parametrize("form", ["1.1010{}E+17", "11010119900307{}000"])
def test_rounded_numbers_are_refused(four, tmp_path, form):
    (tmp_path / "table.csv").write_text(f"file,patient\np01,{form.format(1)}\np02,{form.format(2)}")
    with pytest.raises(DataError, match="rounded"):
        patients(four, tmp_path / "table.csv")
