"""Which questions the router would take to a model, and what its first prompt would hold. No model is called.

python -m benchmarks.routing
"""

import os
from dataclasses import replace
from statistics import fmean

from benchmarks.harness import SHARED_DATA, own_database, show
from benchmarks.questions import lines_of
from graph_service import Database, World
from graph_service.language.answer import Context
from graph_service.language.computing import compute
from graph_service.progress import progress_bar
from graph_service.reasoning.consultation import Consultation
from graph_service.reasoning.deliberation import Deliberation
from graph_service.reasoning.router import may_be_misread


def measure(database: Database, name: str, file: str) -> None:
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    from litellm import token_counter

    settings = replace(database.settings, fast_model="a/fast", standard_model="a/standard", strong_model="b/strong")
    lines, sizes, holds, kept = lines_of(SHARED_DATA / "questions" / file), [], [], []
    with progress_bar(name, total=len(lines), unit="questions") as progress:
        for line in lines:
            progress.update()
            scene, context = World(line["world"], database).scene, Context(tuple(line.get("options") or ()))
            computed = compute(scene, line["question"], context)
            if not may_be_misread(computed):
                kept += [computed.answer == line["answer"]]
                continue
            deliberation = Deliberation(scene, line["question"], context, Consultation(settings), {}, (), computed)
            if move := deliberation.best_move():
                sizes.append(token_counter(model="gpt-4", messages=list(move.messages)))
                holds.append(line["answer"] in deliberation.sheet().entities)
    show(f"{name}: use no tokens", f"{1 - len(sizes) / len(lines):.1%} of {len(lines):,}")
    if sizes and name != "VSI":
        show("  right, of those", f"{fmean(kept):.1%}")
        show("  first prompt, by cl100k", f"mean {fmean(sizes):,.0f} tokens, most {max(sizes):,}")
        show("  its sheet holds the right entity", f"{fmean(holds):.2%} of {len(holds):,}")


if __name__ == "__main__":
    with own_database() as opened:
        World(database=opened).load(SHARED_DATA / "rooms/scannet_val.csv", SHARED_DATA / "rooms/vsi.csv")
        for title, questions in (("Sr3D", "sr3d_val.jsonl"), ("VSI", "vsi.jsonl"), ("Nr3D", "nr3d_val.jsonl")):
            measure(opened, title, questions)
