"""Repairs for modules, names, attributes and arguments that do not exist."""

import ast
import re
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from mle.healing.source import Case, after_imports, called, nearest

_ALIASES = {"np": "numpy", "pd": "pandas", "lgb": "lightgbm"}
_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn", "lightgbm")
_SKLEARN = """compose decomposition ensemble feature_extraction.text impute linear_model metrics model_selection
    naive_bayes neighbors neural_network pipeline preprocessing svm tree"""
_PLOTTING = ("matplotlib", "seaborn", "plotly")
_RENAMED_ARGUMENTS = {
    "sparse": "sparse_output",
    "base_estimator": "estimator",
    "n_iter": "max_iter",
    "n_folds": "n_splits",
}
_REMOVED = {
    "float": (r"\b(np|numpy)\.float\b", "float"),
    "int": (r"\b(np|numpy)\.int\b", "int"),
    "object": (r"\b(np|numpy)\.object\b", "object"),
    "NaN": (r"\b(np|numpy)\.NaN\b", r"\1.nan"),
    "as_matrix": (r"\.as_matrix\(", ".to_numpy("),
    "iteritems": (r"\.iteritems\(", ".items("),
    "applymap": (r"\.applymap\(", ".map("),
    "ix": (r"\.ix\[", ".loc["),
    "get_feature_names": (r"\.get_feature_names\(", ".get_feature_names_out("),
    "predict_proba": (r"\bSVC\(", "SVC(probability=True, "),
}


@cache
def _homes() -> dict[str, str]:
    """The module of each well-known name. Only these fixed modules are imported, never one that a script names."""
    modules = [import_module(f"sklearn.{name}") for name in _SKLEARN.split()]
    homes = {name: module.__name__ for module in modules for name in module.__all__ if not name.startswith("_")}
    return homes | {"Path": "pathlib", "LGBMClassifier": "lightgbm", "LGBMRegressor": "lightgbm"}


def _imports_of(case: Case, *packages: str) -> list[ast.Import | ast.ImportFrom]:
    plain = [node for node in case.nodes(ast.Import) if node.names[0].name.split(".")[0] in packages]
    return [*plain, *(node for node in case.nodes(ast.ImportFrom) if (node.module or "").split(".")[0] in packages)]


def _missing(case: Case) -> str:
    return case.said(r"No module named '(\w+)")


def _bound(imports: list[ast.Import | ast.ImportFrom]) -> set[str]:
    return {alias.asname or alias.name.split(".")[0] for node in imports for alias in node.names}


def replace_booster(case: Case) -> str | None:
    """Use LightGBM in place of a boosting library that is not installed."""
    if _missing(case) not in ("xgboost", "catboost"):
        return None
    same = {"iterations": "n_estimators", "depth": "max_depth", "eta": "learning_rate", "random_seed": "random_state"}
    same |= {name: name for name in (*same.values(), "subsample", "colsample_bytree", "reg_alpha", "reg_lambda")}
    edits = []
    for call in case.calls("XGBClassifier", "XGBRegressor", "CatBoostClassifier", "CatBoostRegressor"):
        kept = [f"{same[each.arg]}={case.text(each.value)}" for each in call.keywords if each.arg in same]
        edits.append((call, f"{case.text(call.func)}({', '.join([*kept, 'verbose=-1'])})"))
    script = re.sub(r"\b(?:XGB|CatBoost)(Classifier|Regressor)\b", r"LGBM\1", case.replaced(edits))
    return re.sub(r"\b(xgboost|catboost)\b", "lightgbm", script) if edits else None


def drop_plotting(case: Case) -> str | None:
    """Leave out the plots, whose library is not installed."""
    if _missing(case) not in _PLOTTING:
        return None
    imports = _imports_of(case, *_PLOTTING)
    plots = [node for node in case.nodes(ast.Expr) if case.text(node).split(".")[0] in _bound(imports)]
    return case.replaced((node, "pass") for node in [*imports, *plots])


def correct_import(case: Case) -> str | None:
    """Import it from where it is."""
    for node in case.nodes(ast.ImportFrom):
        if case.failed_at(node) and nearest((node.module or "").split(".")[0], ["sklearn"]):
            lines = []
            for alias in node.names:
                if (name := nearest(alias.name, _homes(), cutoff=0.7)) is None:
                    return None
                bound = alias.asname or alias.name
                lines.append(f"from {_homes()[name]} import {name}" + (f" as {bound}" if bound != name else ""))
            return case.replaced([(node, ("\n" + " " * node.col_offset).join(lines))])
    missing = _missing(case)
    if missing and not find_spec(missing) and (meant := nearest(missing, _LIBRARIES, cutoff=0.8)):
        return re.sub(rf"\b{missing}\b", meant, case.script)
    return None


def drop_unused_import(case: Case) -> str | None:
    """Leave out an import that nothing uses."""
    failed = [node for node in _imports_of(case, _missing(case)) if len(node.names) == 1 or hasattr(node, "module")]
    if _bound(failed) & {name.id for name in case.nodes(ast.Name)}:
        return None
    return case.replaced((node, "pass" if node.col_offset else "") for node in failed)


def add_import(case: Case) -> str | None:
    """Add the missing import."""
    name = case.said(r"name '(\w+)' is not defined")
    if name in _ALIASES:
        return after_imports(case.script, f"import {_ALIASES[name]} as {name}")
    if name in _homes():
        return after_imports(case.script, f"from {_homes()[name]} import {name}")
    is_module = any(case.text(node.value) == name for node in case.nodes(ast.Attribute))
    if is_module and name in (*sys.stdlib_module_names, *_LIBRARIES):
        return after_imports(case.script, f"import {name}")
    return None


def correct_spelling(case: Case) -> str | None:
    """Correct a misspelt name."""
    wrong, meant = case.said(r"(?:name|attribute) '(\w+)'"), case.said(r"Did you mean:? '(\w+)'")
    if case.failure.kind == "name":
        meant = (
            meant or nearest(wrong, {node.id for node in case.nodes(ast.Name) if isinstance(node.ctx, ast.Store)}) or ""
        )
        return case.replaced((node, meant) for node in case.nodes(ast.Name) if node.id == wrong) if meant else None
    meant = meant or nearest(wrong, [*case.study.table, *case.study.task.targets]) or ""
    return re.sub(rf"\.{wrong}\b", f".{meant}", case.script) if wrong and meant.isidentifier() else None


def modernise(case: Case) -> str | None:
    """Replace what the library has removed."""
    name = case.said(r"attribute '(\w+)'") or case.said(r"`np\.(\w+)` was removed")
    if name == "append" and "DataFrame" in case.failure.message:
        edits = []
        for call in case.calls("append"):
            if case.failed_at(call) and isinstance(call.func, ast.Attribute) and call.args:
                joined = f"[{case.text(call.func.value)}, {case.text(call.args[0])}]"
                edits.append((call, f"pd.concat({', '.join([joined, *map(case.text, call.keywords)])})"))
        return case.replaced(edits)
    return re.sub(*_REMOVED[name], case.script) if name in _REMOVED else None


def correct_argument(case: Case) -> str | None:
    """Rename an argument that the library does not take, or leave it at its default."""
    name = case.said(r"keyword argument '(\w+)'") or case.said(r"The '(\w+)' parameter")
    owner = case.said(r"parameter of (\w+)")
    having = [call for call in case.nodes(ast.Call) if any(each.arg == name for each in call.keywords)]
    calls = [call for call in having if called(call) == owner or case.failed_at(call)]
    meant = None if owner else case.said(r"Did you mean '(\w+)'") or _RENAMED_ARGUMENTS.get(name)
    if not owner and not meant and calls and (home := _homes().get(called(calls[0]), "")).startswith("sklearn"):
        known = getattr(getattr(import_module(home), called(calls[0])), "_parameter_constraints", ())
        meant = nearest(name, known, cutoff=0.85)
    edits = []
    for call in calls:
        keywords = [
            f"{meant}={case.text(k.value)}" if k.arg == name else case.text(k)
            for k in call.keywords
            if meant or k.arg != name
        ]
        edits.append((call, f"{case.text(call.func)}({', '.join([*map(case.text, call.args), *keywords])})"))
    return case.replaced(edits)
