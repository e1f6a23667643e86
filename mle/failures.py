"""Why a script gave no predictions."""

import re

from mle.protocols import Execution

_KINDS = {
    "syntax": r"^(Syntax|Indentation|Tab)Error",
    "import": r"^(ModuleNotFound|Import)Error",
    "name": r"^(Name|UnboundLocal)Error",
    "forbidden": r"^\w*Error.*\bprivate\b|Network is unreachable|name resolution|^\S*(URL|Connection)Error",
    "file": r"^(FileNotFound|Permission|IsADirectory)Error|non-existent directory|Read-only file system",
    "memory": r"MemoryError|out of memory|bad_alloc",
    "timeout": r"^TimeoutError",
    "device": r"(?i)\bcuda\b|nvidia|gpu tree learner|opencl",
    "column": r"^KeyError",
    "argument": r"unexpected keyword argument|InvalidParameterError",
    "attribute": r"^AttributeError",
    "target": r"Unknown label type",
    "category": r"unknown categories|unseen labels",
    "data type": r"could not convert string|dtypes must be|DTypePromotion|with (string )?dtype|Cannot convert",
    "missing values": r"contains (NaN|infinity)",
    "shape": r"feature names|features, but|number of features|inconsistent num|[Ll]ength|shape|dimensional|for axis",
}
_RAISED = re.compile(r"(?m)^(?:\w+\.)*(_?[A-Z]\w*(?:Error|Exception|Exit)\b.*)")


class Failure(Exception):
    def __init__(self, kind: str, message: str, output: str = "") -> None:
        super().__init__(kind, message, output)
        self.kind, self.message, self.output = kind, message, output

    @property
    def signature(self) -> str:
        general = re.sub(r"(/[\w.@-]+)+/", "", self.message.split(". Did you mean")[0])
        if self.kind == "data type":  # it quotes whichever cell came first
            general = re.sub(r": (np\.str_\()?['\"].*", "", general)
        return f"{self.kind}: {re.sub(r'(?<![A-Za-z_0-9])[0-9][0-9,.]*', 'N', general)[:200]}"

    @property
    def needs_a_cut(self) -> bool:
        """The script asked for more than the machine has."""
        return self.kind in ("timeout", "memory")

    @property
    def was_foreseen(self) -> bool:
        """A built-in script saw that it could not finish, and gave up before it had used its time."""
        return self.message.startswith("TimeoutError: this would take")

    @property
    def line(self) -> int | None:
        """The script's own last line in the traceback."""
        lines = re.findall(r'File "(?:[^"]*/)?script\.py", line (\d+)', self.output)
        return int(lines[-1]) if lines else None


def failure_of(execution: Execution, seconds: float) -> Failure:
    output = execution.output[-6000:]
    if execution.timed_out:
        return Failure("timeout", f"It did not finish in its {seconds:.0f} s.", output)
    if execution.out_of_memory:
        return Failure("memory", "It ran out of memory.", output)
    raised = _RAISED.findall(output)
    message = raised[-1][:500] if raised else f"It ended with exit code {execution.exit_code}."
    return Failure(
        next((kind for kind, signs in _KINDS.items() if re.search(signs, message)), "other"), message, output
    )
