"""Reading one table, in whichever form it was saved."""

import csv
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype
from python_calamine import CalamineError

from mle.errors import BadTask

LARGEST_TABLE_BYTES = 2**30  # of a larger training table, a random share of about this size is read
_TOP_LINES = 30
_MOST_TITLE_LINES = 5
_ONLY_A_DECIMAL_COMMA = "[-\u2212]?\\d[\\d. \u00a0\u202f]*,(\\d\\d?|\\d{4,})( ?€)?"
_ROWS_AT_ONCE = 500_000
# In a column of words these may be real values ("NA" is a continent), so they are gaps only among numbers.
_GAPS = ["NA", "N/A", "n/a", "na", "#N/A", "NaN", "nan", "null", "NULL", "None", "?", "-", "",
         "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"]  # fmt: skip


def plain(name: object) -> str:
    """Names are the same if they differ only in letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold()) or str(name)


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def as_text(values: "pd.Series[Any]") -> "pd.Series[str]":
    """Whole numbers lose the ".0" that a gap in their column gave them."""
    if is_float_dtype(values) and (values.dropna().abs() < 2**53).all() and (values.dropna() % 1 == 0).all():
        values = values.astype("Int64")
    return values.astype("str").fillna("").str.strip()


def read_table(path: Path, *, text: Collection[str] | bool = (), share: float = 1.0) -> pd.DataFrame:
    """`text` names the columns to keep as they are written, or is True for all. `share` is how many rows to keep."""
    try:
        table = _read(path, text, share)
    except UnicodeDecodeError as error:
        raise BadTask(f"{path.name}: is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, TypeError, OSError, RecursionError, csv.Error, CalamineError, pd.errors.ParserWarning) as error:
        raise BadTask(f"{path.name}: cannot be read as a table ({str(error).strip()}). Mend or remove it.") from error
    table.columns = pd.Index([str(column).strip() for column in table.columns])
    if table.columns.has_duplicates:
        raise BadTask(
            f'{path.name}: two columns are named "{table.columns[table.columns.duplicated()][0]}". Rename one.'
        )
    blank = [column for column in table.columns if column.startswith("Unnamed: ") and table[column].isna().all()]
    table = table.drop(columns=blank)
    if len(table.columns) > 1:
        table = table.dropna(how="all")
    if len(table) > 2 and _is_total(table.iloc[:, 0].tail(50)):
        raise BadTask(f'{path.name}: its last row, "{table.iloc[-1, 0]}", is a total and not data. Remove it.')
    for column in table.columns:
        if _is_named(column, text):
            table[column] = as_text(table[column])
        elif not is_numeric_dtype(table[column]):
            table[column] = _typed(table[column])
    return table.reset_index(drop=True)


def odd_spellings(path: Path, column: str) -> dict[Any, str]:
    """How each number or truth value in a column is written, if some are written like 007 or TRUE."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        return {}
    table = _read_delimited(path, [column], 1.0, only=column)
    cells = as_text(table.iloc[:, 0].drop_duplicates()) if table.shape[1] == 1 else pd.Series(dtype="str")
    cells = cells[~cells.isin(_GAPS)]
    if not cells.str.fullmatch(r"0\d+|true|false|TRUE|FALSE").any():
        return {}
    return dict(zip(_typed(cells).tolist(), cells, strict=True))


def _is_total(last_cells: "pd.Series[Any]") -> bool:
    *above, last = map(str, last_cells)
    return plain(last) in ("total", "sum", "grandtotal") and all(re.search(r"\d", cell) for cell in above)


def _is_named(column: str, text: Collection[str] | bool) -> bool:
    return text if isinstance(text, bool) else plain(column) in map(plain, text)


def _read(path: Path, text: Collection[str] | bool, share: float) -> pd.DataFrame:
    match path.suffix.lower():
        case ".parquet":
            table = pd.read_parquet(path)
            table = table.reset_index() if table.index.name else table
        case ".feather":
            table = pd.read_feather(path)
        case ".xlsx":
            table = _read_workbook(path, text)
        case ".json" | ".jsonl":
            table = _read_json(path)
        case _:
            return _read_delimited(path, text, share)
    return _flattened(table.sample(frac=share, random_state=0).sort_index() if share < 1 else table)


def _read_delimited(path: Path, text: Collection[str] | bool, share: float, only: str | None = None) -> pd.DataFrame:
    with path.open(encoding="utf-8-sig", newline="") as file:
        top = "".join(file.readline(100_000) for _ in range(_TOP_LINES))
    separator, skipped, header = _find_header(top)
    decimal_commas = separator == ";" and re.search(r'(^|;)"?-?\d[\d.]*,\d+"?(;|\r?$)', top, re.MULTILINE)
    options: dict[str, Any] = {
        "sep": separator,
        "skiprows": skipped,
        "usecols": (lambda name: name.strip() == only) if only else None,
        "decimal": "," if decimal_commas else ".",
        "dtype": {column: "str" for column in header if _is_named(column, text)},
        "keep_default_na": False,
        "na_values": [""],
        "index_col": False,
        "skipinitialspace": separator != "\t",
        "encoding": "utf-8-sig",
        "low_memory": False,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)  # it warns where it drops cells past the header
        if share >= 1:
            table = pd.read_csv(path, **options)
        else:
            random = np.random.default_rng(0)
            with pd.read_csv(path, chunksize=_ROWS_AT_ONCE, **options) as blocks:
                table = pd.concat([block[random.random(len(block)) < share] for block in blocks])
    for column in table.select_dtypes("str").columns.difference(list(options["dtype"])):
        table[column] = _without_formatting(table[column], options["decimal"])
    return table


def _read_workbook(path: Path, text: Collection[str] | bool) -> pd.DataFrame:
    """The largest sheet, wherever on it the table stands."""
    sheets = pd.read_excel(
        path, engine="calamine", sheet_name=None, header=None, dtype=object, keep_default_na=False, na_values=[""]
    )
    cells = max(sheets.values(), key=lambda sheet: sheet.count().sum()).dropna(how="all").dropna(how="all", axis=1)
    if cells.empty:
        raise ValueError("it has no cells")
    top = [[str(cell) for cell in row] for row in cells.head(_MOST_TITLE_LINES + 1).fillna("").to_numpy()]
    start = next((place for place, row in enumerate(top) if _is_filled(row, len(row))), 0)
    names = [name or f"Unnamed: {place}" for place, name in enumerate(top[start])]
    columns = []
    for name, (_, column) in zip(names, cells.iloc[start + 1 :].items(), strict=True):
        typed = column.map(lambda cell: isinstance(cell, str))
        if typed.any() and not _is_named(name, text):
            written = column[typed].astype("str")
            decimal = "," if written.str.fullmatch(_ONLY_A_DECIMAL_COMMA).any() else "."
            column = column.mask(typed, _without_formatting(written, decimal))
        columns.append(column.rename(name))
    return pd.concat(columns, axis=1)


def _without_formatting(cells: "pd.Series[str]", decimal: str) -> "pd.Series[str]":
    """A column of nothing but amounts such as $1,234.50 or (4.5), with each as a plain number."""
    groups = "[. \u00a0\u202f]" if decimal == "," else "[,\u00a0\u202f]"
    size = rf"(\d{{1,3}}({groups}\d{{3}})+|\d+)([{decimal}]\d+)?"
    amount = "[$€£]?[-\u2212]?" + rf"{size}( ?€)?|\({size}\)|{size}-"
    stated = cells.mask(cells.isin(_GAPS)).dropna()
    if stated.empty or not all(some.str.fullmatch(amount).all() for some in (stated.head(20), stated)):
        return cells
    bare = stated.str.replace(f"{groups}|[$€£) ]", "", regex=True).str.replace("[(\u2212]", "-", regex=True)
    bare = bare.str.replace("^(.*)-$", r"-\1", regex=True)
    return bare.str.replace(decimal, ".").reindex(cells.index)


def _find_header(top: str) -> tuple[str, int, list[str]]:
    """The separator that splits most lines alike, the lines above the header, and the header."""
    best: tuple[int, int] = (0, 0)
    found = (",", 0, [top.partition("\n")[0].strip()])
    for separator in ",;\t|":
        rows = list(csv.reader(StringIO(top[:120_000], newline=""), delimiter=separator))
        for width, count in Counter(len(row) for row in rows if len(row) > 1).most_common(1):
            start = next((place for place, row in enumerate(rows) if _is_filled(row, width)), 0)
            if (count, width) > best and 2 * count >= sum(map(any, rows[start:])) > 0 and start <= _MOST_TITLE_LINES:
                best, found = (count, width), (separator, start, rows[start])
    return found


def _is_filled(row: list[str], width: int) -> bool:
    """A title fills one cell or a few. A header may lack only the name of an index, which comes first."""
    return len(row) > 1 and (sum(map(bool, row)) > max(width // 2, 1) or (len(row) == width and all(row[1:])))


def _read_json(path: Path) -> pd.DataFrame:
    content = path.read_text(encoding="utf-8-sig")
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        document = [json.loads(line) for line in content.split("\n") if line.strip()]
    if isinstance(document, dict):
        lists = {key: rows for key, rows in document.items() if isinstance(rows, list) and rows}
        records = {key: rows for key, rows in lists.items() if isinstance(rows[0], dict)}
        if "images" in records:
            return _from_coco(records)
        if not records:
            return pd.DataFrame(document)
        document = max(records.values(), key=len)
    if not isinstance(document, list) or not all(isinstance(row, dict) for row in document):
        raise ValueError("it is not a list of records")
    return pd.json_normalize(document, sep="_")


def _from_coco(parts: dict[str, list[Any]]) -> pd.DataFrame:
    images = pd.json_normalize(parts["images"], sep="_")
    if "annotations" not in parts:
        return images
    labels = pd.json_normalize(parts["annotations"], sep="_").drop(columns="id", errors="ignore")
    key = "id" if "id" in images else "image_id"
    if key not in images or "image_id" not in labels:
        raise ValueError("its annotations name no image_id")
    return images.merge(labels.rename(columns={"image_id": key}), on=key, suffixes=("", "_annotation"))


def _flattened(table: pd.DataFrame) -> pd.DataFrame:
    """Lists of numbers of one length become columns; other lists become text."""
    parts: list[Any] = []
    for name, values in table.items():
        if values.dtype != object or not values.map(lambda cell: isinstance(cell, list | dict | np.ndarray)).any():
            parts.append(values)
            continue
        try:
            numbers = np.array(values.tolist())
        except ValueError:
            numbers = np.array([])
        if numbers.size and numbers.dtype.kind in "if":
            parts.append(pd.DataFrame(numbers.reshape(len(table), -1), index=table.index).add_prefix(f"{name}_"))
        else:
            parts.append(values.map(_listed, na_action="ignore").astype("str"))
    return pd.concat(parts, axis=1) if parts else table


def _listed(cell: object) -> str:
    return ", ".join(map(str, cell)) if isinstance(cell, list | np.ndarray) else str(cell)


def _typed(values: "pd.Series[Any]") -> "pd.Series[Any]":
    if values.dtype.kind == "M":
        return values
    cells = values.astype("str").str.strip()
    stated = cells.mask(cells.isin(_GAPS))
    if stated.isna().all() and cells.nunique() > 1:
        return cells
    if stated.dropna().head(100).str.lower().isin(["true", "false"]).all():
        truths = stated.str.lower().map({"true": True, "false": False})
        if truths.count() == stated.count():
            return truths.astype(float if truths.isna().any() else bool)
    try:
        return pd.to_numeric(stated.astype(object))
    except ValueError:
        return cells.mask(cells == "")
