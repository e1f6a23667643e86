"""What is stored of a run. The GraphQL types of the same names read these as they are."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class Dataset:
    name: str
    sha256: str
    bytes: int
    files: int


@dataclass(frozen=True)
class LeakFinding:
    kind: str
    is_leak: bool
    columns: list[str]
    rows: int
    detail: str


@dataclass(frozen=True)
class Library:
    name: str
    version: str


@dataclass(frozen=True)
class Submission:
    sha256: str
    rows: int
    score: float
    standard_error: float
    method: str
    leaked_rows: int
    path: str
    out_of_fold: str


@dataclass(frozen=True)
class Run:
    id: str
    competition: str
    status: Literal["running", "succeeded", "failed", "interrupted"]
    kind: str
    problem: str
    targets: list[str]
    metric: str
    higher_is_better: bool
    exploit_leaks: bool
    source: str
    started: datetime
    datasets: list[Dataset]
    findings: list[LeakFinding]
    libraries: list[Library]
    ended: datetime | None = None
    seconds: float | None = None
    minutes: float | None = None
    split: str | None = None
    validation_score: float | None = None
    standard_error: float | None = None
    submission: Submission | None = None
    reproduces: str | None = None
    reason: str | None = None
    progress: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Error:
    kind: str
    signature: str
    message: str
    output: str


@dataclass(frozen=True)
class Patch:
    diff: str
    made_by: str
    summary: str
    signature: str | None = None
    worked: bool | None = None


@dataclass(frozen=True)
class Attempt:
    id: str
    number: int
    parent: str | None
    strategy: str
    origin: str
    script: str
    script_sha256: str
    started: datetime
    weight: float
    patch: Patch | None
    error: Error | None
    ended: datetime | None = None
    seconds: float | None = None
    score: float | None = None
    standard_error: float | None = None
    fold_scores: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class ModelCall:
    id: str
    attempt: str | None
    purpose: str
    tier: str
    prompt: str
    started: datetime
    seconds: float
    reply: str | None = None
    model: str | None = None
    tokens: int = 0
    cost_usd: float | None = None


@dataclass(frozen=True)
class LineageStep:
    run: str
    kind: str
    id: str
    detail: str


@dataclass(frozen=True)
class LeakyRun:
    run: str
    competition: str
    kind: str
    rows: int
    detail: str
    known: bool
    exploited: bool


@dataclass(frozen=True)
class Fix:
    diff: str
    summary: str
    signature: str
    worked: int
    tried: int
    runs: list[str]
