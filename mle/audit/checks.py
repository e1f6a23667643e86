"""Runs every check."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from mle.audit.answers import labels_in_test
from mle.audit.evidence import Evidence
from mle.audit.features import only_in_train, telling_features, telling_ids
from mle.audit.findings import Finding, Remedy
from mle.audit.groups import shared_groups
from mle.audit.media import duplicate_media
from mle.audit.registry import known_leaks, read_registry
from mle.audit.rows import duplicate_rows, id_overlap
from mle.audit.times import same_key_and_time, temporal_order
from mle.task import Task

# A test row is put down to the first check that finds it leaked, so the more specific come first.
_CHECKS = (
    labels_in_test,
    duplicate_media,
    id_overlap,
    same_key_and_time,
    duplicate_rows,
    temporal_order,
    telling_features,
    telling_ids,
    shared_groups,
    only_in_train,
)


def audit(
    task: Task,
    *,
    registries: Sequence[Path] = (),
    seconds: float = math.inf,
    on_progress: Callable[[str, int, int], object] = lambda what, done, total: None,
) -> list[Finding]:
    """Leaks first. `seconds` bounds the reading of media files; a finding says how many it left out."""
    registry = read_registry(registries)
    evidence, findings = Evidence(task, seconds, on_progress), []
    for done, check in enumerate(_CHECKS):
        on_progress("Auditing", done, len(_CHECKS))
        findings += list(check(evidence))
    for known in known_leaks(evidence, registry):
        same = next((each for each in findings if each.is_leak and set(each.columns) == set(known.columns)), None)
        if same is None:
            findings.append(known)
        else:
            findings[findings.index(same)] = replace(known, kind=same.kind, remedy=_either(known.remedy, same.remedy))
    return sorted(findings, key=lambda finding: not finding.is_leak)


def _either(first: Remedy, second: Remedy) -> Remedy:
    stated = {name: value for name, value in vars(first).items() if value is not None and len(value)}
    return replace(second, **stated)
