import openpyxl

from mle.task.tables import read_table


def test_a_table_is_found_on_a_later_sheet_under_a_title_with_its_numbers_typed_as_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported on Monday"])
    sheet = book.create_sheet()
    for row in (["Prices"], [], ["id", "price", "change"], ["007", "1.071,5", "7.9-"], [], ["008", 2.25, "#DIV/0!"]):
        sheet.append([None, *row])
    book.save(tmp_path / "train.xlsx")
    table = read_table(tmp_path / "train.xlsx", text=["id"])
    assert table.fillna(0).to_dict("list") == {"id": ["007", "008"], "price": [1071.5, 2.25], "change": [-7.9, 0]}
