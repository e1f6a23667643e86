"""Repairs for calls that exist but are used wrongly."""

import ast
import re

from mle.healing.source import Case

_SUMMARIES = ("mean", "median", "std", "var", "sum", "corr", "skew", "quantile")


def summarise_numbers_only(case: Case) -> str | None:
    """Summarise the numeric columns only."""
    calls = [call for call in case.calls(*_SUMMARIES) if case.failed_at(call) and "numeric_only" not in case.text(call)]
    return case.replaced((call, case.with_argument(call, "numeric_only=True")) for call in calls)


def allow_new_categories(case: Case) -> str | None:
    """Allow categories that only the test rows have."""
    allowed = {
        "OneHotEncoder": 'handle_unknown="ignore"',
        "OrdinalEncoder": 'handle_unknown="use_encoded_value", unknown_value=-1',
    }
    edits = [
        (call, case.with_argument(call, argument))
        for name, argument in allowed.items()
        for call in case.calls(name)
        if "handle_unknown" not in case.text(call)
    ]
    for call in case.calls("transform") if "unseen labels" in case.failure.message else ():
        if case.failed_at(call) and call.args and isinstance(call.func, ast.Attribute):
            codes = f"{{label: code for code, label in enumerate({case.text(call.func.value)}.classes_)}}"
            edits.append((call, f"[{codes}.get(value, -1) for value in {case.text(call.args[0])}]"))
    return case.replaced(edits)


def take_second_class(case: Case) -> str | None:
    """Give the probability of the second class."""
    if case.study.task.problem != "binary" or not re.search("1-?[dD]|out of bounds|2D", case.failure.message):
        return None
    indexed = {node.value: node for node in case.nodes(ast.Subscript)}
    edits: list[tuple[ast.expr, str]] = []
    for call in case.calls("predict_proba", "predict"):
        if call in indexed or "predict_proba" in case.text(call.func):
            chances = re.sub(r"\.predict\(", ".predict_proba(", case.text(call), count=1)
            edits.append((indexed.get(call, call), f"{chances}[:, 1]"))
    return case.replaced(edits)


def predict_the_test(case: Case) -> str | None:
    """Predict the test rows, not the training rows."""
    names = {node.id for node in case.nodes(ast.Name)}
    calls = sorted((call for call in case.calls("predict", "predict_proba") if call.args), key=lambda call: call.lineno)
    if not calls or not re.search("rows, but|does not match|same length", case.failure.message):
        return None
    used = [node for node in ast.walk(calls[-1].args[0]) if isinstance(node, ast.Name)]
    meant = {node: node.id.replace("train", "test") if "train" in node.id else f"{node.id}_test" for node in used}
    return case.replaced((node, name) for node, name in meant.items() if name in names)


def fill_along(case: Case) -> str | None:
    """Use ffill or bfill, which replaced fillna's method."""
    if "'method'" not in case.failure.message:
        return None
    return re.sub(r"""\.fillna\(method=["']([fb]fill)["'](?:, *)?""", r".\1(", case.script)
