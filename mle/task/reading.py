"""The steps from a folder to a `Task`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mle.errors import BadTask
from mle.metrics import metric_named
from mle.task.archives import Limits
from mle.task.assembly import Draft, assemble
from mle.task.columns import find_kind, find_text_columns, find_time_column, harmonise
from mle.task.files import open_files
from mle.task.metric_wording import stated_metric
from mle.task.tables import as_text
from mle.task.targets import Goal, find_goal
from mle.task.task import SubmissionShape, Task

_LONGEST_ADDITION = 50_000


def read_task(
    source: Path,
    workspace: Path,
    *,
    metric: str | None = None,
    targets: Sequence[str] = (),
    description: str = "",
    limits: Limits | None = None,
    ignored: Sequence[Path] = (),
) -> Task:
    """Reads a folder or an archive. Archives expand into `workspace`, which must last as long as the task.

    `metric` and `targets` overrule the files, and `description` adds to them. A task whose metric cannot be told
    can be audited; asking for its `metric` raises `UnknownMetric`.
    """
    given = metric_named(metric) if metric else None
    files = open_files(source, workspace, limits or Limits(), ignored)
    stated = files.description()
    chosen, why = (given, "given by the caller") if given else stated_metric(stated)
    if chosen is None and description:
        chosen, why = stated_metric(description)
    description = f"{stated}\n\n{description[:_LONGEST_ADDITION]}".strip()

    draft = assemble(files)
    goal = find_goal(draft, chosen, description, tuple(targets))
    in_test = [target for target in goal.targets if target in draft.test.columns]
    labels_in_test = draft.test[in_test] if in_test else None
    draft.test = draft.test.drop(columns=in_test)
    shape = _shape(draft, goal)

    shared = [column for column in draft.train.columns if column in draft.test.columns]
    features = [column for column in shared if column != draft.id]
    harmonise(draft, features)
    # An id that is a date is the time, unless it only repeats a column of dates.
    if draft.id and draft.id in shared and not any(draft.train[column].dtype.kind == "M" for column in features):
        harmonise(draft, [draft.id])
        features = shared if draft.train[draft.id].dtype.kind == "M" else features
    if not features:
        raise BadTask(f"{files.name}: train and test have no column in common, and no files are named by their ids.")
    texts, time = find_text_columns(draft, features), find_time_column(draft, features)
    return Task(
        name=files.name,
        files=files,
        description=description,
        kind=find_kind(draft, goal.problem, features, texts, time),
        problem=goal.problem,
        train=draft.train.copy(),
        test=draft.test.copy(),
        id=draft.id,
        targets=goal.targets,
        classes=goal.classes,
        features=tuple(features),
        submission=shape,
        stated_metric=chosen,
        metric_source=why,
        text_columns=texts,
        time_column=time,
        media_columns=tuple(draft.media_columns),
        labels_in_test=labels_in_test,
        notes=tuple(draft.notes),
    )


def _shape(draft: Draft, goal: Goal) -> SubmissionShape:
    if draft.sample is not None:
        return SubmissionShape(draft.sample, tuple(draft.to_fill), goal.layout, goal.separator)
    draft.notes.append("There is no sample submission, so it has the id, if any, and the target.")
    sample = pd.DataFrame({draft.id: as_text(draft.test[draft.id])} if draft.id else {}, index=draft.test.index)
    sample = sample.assign(**dict.fromkeys(draft.to_fill, ""))
    return SubmissionShape(sample, tuple(draft.to_fill), goal.layout, goal.separator)
