"""Repairs for paths, columns, and the form of features and predictions."""

import ast
import json
import re

from mle.healing.source import Case, after_imports, called, nearest

_INPUTS = ("train.csv", "test.csv", "sample_submission.csv")
_AS_NUMBERS = '''

def as_numbers(rows, fitting=False, learned={}):
    """The columns that the model was fitted on, with text as codes and gaps as medians."""
    import numpy
    import pandas

    if hasattr(rows, "tocsr"):
        return rows
    table = pandas.DataFrame(rows).infer_objects()
    if fitting:
        learned["codes"] = {name: pandas.Index(table[name].dropna().unique()) for name in table}
    table = table.reindex(columns=list(learned["codes"]))
    for name, codes in learned["codes"].items():
        if not pandas.api.types.is_numeric_dtype(codes):
            table[name] = codes.get_indexer(table[name])
    table = table.astype(float).replace([numpy.inf, -numpy.inf], numpy.nan)
    if fitting:
        learned["medians"] = table.median().fillna(0)
    return table.fillna(learned["medians"]).to_numpy()
'''


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _file_name(text: str) -> str:
    """The last file name in the text of an expression such as `f"{folder}/train.csv"`."""
    names = re.findall(r"[\w.-]+\.csv", text)
    return names[-1] if names else ""


def _written_out(case: Case, argument: ast.expr) -> str:
    """Its text, or for a variable that of its value."""
    values = [each.value for each in case.nodes(ast.Assign) if case.text(each.targets[0]) == case.text(argument)]
    return case.text(values[0] if len(values) == 1 else argument)


def correct_paths(case: Case) -> str | None:
    """Read from input/, and write submission.csv."""
    edits = []
    for call in case.calls("read_csv"):
        path = _written_out(case, call.args[0]) if call.args else ""
        if name := nearest(_file_name(path), _INPUTS, cutoff=0.72):
            edits.append((call.args[0], _quoted(f"input/{name}")))
    reading = Case(case.replaced(edits), case.failure, case.study)
    return correct_output_path(reading) or reading.script


def correct_output_path(case: Case) -> str | None:
    """Write the predictions to submission.csv."""
    writes = sorted((call for call in case.calls("to_csv") if call.args), key=lambda call: call.lineno)
    named = [call for call in writes if "sub" in _written_out(case, call.args[0]).lower()]
    return case.replaced([((named or writes)[-1].args[0], '"submission.csv"')]) if writes else None


def ignore_absent_columns(case: Case) -> str | None:
    """Drop those columns only where they exist."""
    if "not found in axis" not in case.failure.message:
        return None
    absent = re.findall(r"'([^']+)'", case.failure.message)
    # A misspelt target would stay among the features.
    if any(nearest(name, case.study.task.targets) not in (None, name) for name in absent):
        return None
    drops = [call for call in case.calls("drop") if "errors=" not in case.text(call)]
    drops = [call for call in drops if case.failed_at(call) or any(name in case.text(call) for name in absent)]
    return case.replaced((call, case.with_argument(call, 'errors="ignore"')) for call in drops)


def correct_column(case: Case) -> str | None:
    """Name the columns that the data has."""
    study = case.study
    known = [*study.table, *study.task.targets]
    edits: list[tuple[ast.expr, str]] = []
    for name in sorted(set(re.findall(r"'(?:Column not found: )?([^']+)'", case.failure.message)) - set(study.table)):
        usual = {"id": study.id, "target": study.task.targets[0], "label": study.task.targets[0]}
        # A column that the data has and scripts are not given must not be taken for a misspelling of another.
        meant = None if name in study.task.train else nearest(name, known, cutoff=0.8) or usual.get(name.lower())
        if meant:
            edits += [(node, _quoted(meant)) for node in case.nodes(ast.Constant) if node.value == name]
            continue
        for listed in case.nodes(ast.List):
            kept = [case.text(item) for item in listed.elts if getattr(item, "value", None) != name]
            edits += [(listed, f"[{', '.join(kept)}]")] if 0 < len(kept) < len(listed.elts) else []
    return case.replaced(edits)


def encode_features(case: Case) -> str | None:
    """Give the model numbers: encode text and fill gaps."""
    methods = case.calls("fit", "fit_transform", "predict", "predict_proba", "decision_function", "transform", "score")
    assigned = {each.value: case.text(each.targets[0]) for each in case.nodes(ast.Assign)}
    names_of = {
        # After `model = Forest().fit(x, y)` the same thing has a second name.
        call: {case.text(call.func.value), *([assigned[call]] if called(call) == "fit" and call in assigned else [])}
        for call in methods
        if call.args and isinstance(call.func, ast.Attribute)
    }
    failed = {name for call, names in names_of.items() if case.failed_at(call) for name in names}
    uses = {call: called(call).startswith("fit") for call, names in names_of.items() if names & failed}
    if not any(uses.values()) or "def as_numbers" in case.script:
        return None
    edits = [
        (call.args[0], f"as_numbers({case.text(call.args[0])}{', fitting=True' if fitting else ''})")
        for call, fitting in uses.items()
    ]
    return after_imports(case.replaced(edits), _AS_NUMBERS)


def align_features(case: Case) -> str | None:
    """Predict from the columns that the model was fitted on."""
    return encode_features(case) if "feature" in case.failure.message else None


def regress(case: Case) -> str | None:
    """Use a regressor, since the target is a quantity."""
    if case.study.task.problem != "regression":
        return None
    return re.sub(r"(?<=\w)Classifier\b", "Regressor", case.script).replace("LogisticRegression", "Ridge")


def _afterwards(case: Case, change: str) -> str:
    read = f'written = pandas.read_csv("submission.csv", converters={{{_quoted(case.study.id)}: str}})'
    write = 'written.to_csv("submission.csv", index=False)'
    return f"{case.script.rstrip()}\n\nimport pandas\n\n{read}\n{change}\n{write}\n"


def rename_predictions(case: Case) -> str | None:
    """Give the predictions the sample's column names."""
    study, given = case.study, re.findall(r"'([^']*)'", case.failure.message.partition("It has")[2])
    names = [name for name in given if name.lower() not in (study.id.lower(), "id") and not name.startswith("Unnamed")]
    if len(names) == 1 and len(study.task.targets) == 1:
        meant: list[str | None] = [study.task.targets[0]]
    else:
        # By name only: a guess by position could swap two classes unseen.
        meant = [nearest(name, study.columns, cutoff=0.5) for name in names]
    if None in meant or len(set(meant)) != len(names) or meant == names:
        return None
    return _afterwards(case, f"written = written.rename(columns={_quoted(dict(zip(names, meant, strict=True)))})")


def fill_predictions(case: Case) -> str | None:
    """Fill the few missing predictions with the median of the others."""
    if not case.failure.message.startswith("Some"):
        return None
    columns = f"written[{_quoted(case.study.columns)}]"
    finite = f'finite = {columns}.replace([float("inf"), -float("inf")], float("nan"))'
    return _afterwards(case, f"{finite}\n{columns} = finite.fillna(finite.median())")


def squash_predictions(case: Case) -> str | None:
    """Bring the predictions between 0 and 1, in the same order."""
    columns = f"written[{_quoted(case.study.columns)}]"
    if re.search(r"\* ?100\b|\b100 ?\*", case.script):
        return _afterwards(case, f"{columns} /= 100")
    centre = "" if "decision_function" in case.script else " * 4 - 2"
    return _afterwards(case, f"from scipy.special import expit\n\n{columns} = expit({columns}{centre})")
