"""Repairs for a script that asks more than the machine has."""

import re

from mle.assembly import is_built_in, with_settings
from mle.healing.source import Case
from mle.portfolio import PATCH_SIDE

_COUNTS = "n_estimators|num_boost_round|iterations|max_iter|n_iter|(?:num_|n_)?epochs|n_trials"
_ROUNDS = rf"(?i)\b({_COUNTS})(\"?\s*[=:]\s*)(\d+(?:_\d+)*)\b"


def use_cpu(case: Case) -> str | None:
    """Run on the CPU."""
    return re.sub(r"""(?i)(["'])(?:cuda(?::\d+)?|gpu)\1""", r"\1cpu\1", case.script).replace(".cuda()", ".cpu()")


def stay_sparse(case: Case) -> str | None:
    """Keep sparse matrices sparse."""
    return re.sub(r"\.(toarray|todense)\(\)", "", case.script) if not is_built_in(case.script) else None


def use_smaller_images(case: Case) -> str | None:
    """Use smaller images."""
    side = re.search(r"(?m)^SIDE = (\d+)$", case.script)
    if not side or not case.failure.was_foreseen or int(side[1]) < 4 * PATCH_SIDE:
        return None
    return with_settings(case.script, {"SIDE": int(side[1]) * 3 // 4 // PATCH_SIDE * PATCH_SIDE})


def do_fewer_rounds(case: Case) -> str | None:
    """Train for fewer rounds."""

    def fewer(found: re.Match[str]) -> str:
        return f"{found[1]}{found[2]}{min(max(1, int(found[3]) // 4), 200)}"

    # The built-in scripts count their own rounds.
    return re.sub(_ROUNDS, fewer, case.script) if not is_built_in(case.script) else None


def use_fewer_rows(case: Case) -> str | None:
    """Learn from a quarter of the rows."""
    if case.failure.was_foreseen:  # while preparing, which needs every row
        return None
    if share := re.search(r"(?m)^ROW_SHARE = (\d+\.\d+)$", case.script):
        return case.script.replace(share[0], f"ROW_SHARE = {float(share[1]) / 4}")
    reads = [call for call in case.calls("read_csv") if "train" in case.text(call)]
    fewer = ".sample(frac=0.25, random_state=0).sort_index().reset_index(drop=True)"
    return case.replaced((call, case.text(call) + fewer) for call in reads)
