"""Minimal patches for a failed script: those that worked before, then rules for the usual errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mle.events import Patcher
from mle.failures import Failure
from mle.healing import data, effort, names, syntax, usage
from mle.healing.diffs import apply_diff
from mle.healing.source import Case, Rule
from mle.study import Study

_RULES: dict[str, Sequence[Rule]] = {
    "syntax": [syntax.make_it_parse],
    "import": [names.replace_booster, names.drop_plotting, names.correct_import, names.drop_unused_import],
    "name": [names.add_import, names.correct_spelling],
    "attribute": [names.modernise, names.correct_spelling],
    "argument": [usage.fill_along, names.correct_argument],
    "file": [data.correct_paths],
    "column": [data.ignore_absent_columns, data.correct_column],
    "data type": [usage.summarise_numbers_only, data.encode_features],
    "category": [usage.allow_new_categories],
    "missing values": [data.encode_features],
    "shape": [data.align_features, usage.take_second_class, usage.predict_the_test],
    "rows": [usage.predict_the_test],
    "target": [data.regress],
    "no output": [data.correct_output_path],
    "columns": [data.rename_predictions],
    "not numbers": [data.fill_predictions],
    "range": [data.squash_predictions],
    "device": [effort.use_cpu],
    "memory": [effort.stay_sparse, effort.use_fewer_rows],
    "timeout": [effort.use_smaller_images, effort.do_fewer_rounds, effort.use_fewer_rows],
}


@dataclass(frozen=True)
class Patch:
    script: str
    by: Patcher
    summary: str


def patches_for(script: str, failure: Failure, study: Study, remembered: Sequence[str]) -> Iterator[Patch]:
    """The likeliest first."""
    # How much must be cut depends on the machine and the data, so no earlier cut is copied.
    for diff in () if failure.needs_a_cut else remembered:
        if (patched := apply_diff(script, diff)) and syntax.error_in(patched) is None:
            yield Patch(patched, "memory", "Apply the patch that fixed this error before")
            break
    if failure.kind != "syntax" and syntax.error_in(script):
        return
    for rule in _RULES.get(failure.kind, ()):
        patched = rule(Case(script, failure, study))
        if patched and patched != script and syntax.error_in(patched) is None:
            yield Patch(patched, "rule", (rule.__doc__ or "").partition("\n")[0].rstrip("."))
