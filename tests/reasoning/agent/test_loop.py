import json
import shutil
import threading
from contextlib import closing

import nbformat
import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from nbclient import NotebookClient
from PIL import Image
from pytest import approx

from graph_service import world as worlds
from graph_service.cli import groundgraph as command
from graph_service.errors import BadInput, Cancelled
from graph_service.reasoning.agent import kernel, loop
from graph_service.reasoning.agent.replay import Replay
from graph_service.reasoning.budget import Budget
from graph_service.sandbox.running import NoSandbox
from tests.scene.pages import two_buttons
from tests.scene.rows import point
from tests.scripted_model import Say
from tests.vision import scenes
from tests.vision.conftest import painted, painted_model  # noqa: F401

GAP = "gap = world.distance('crate-1', 'crate-2')"
HOW_FAR = "How far apart are the two lower crates?"
KIOSK_HEIGHT = """
is_yellow = (InputImages[1] == (255, 255, 0)).all(axis=-1)
show(is_yellow)
height = np.nanmax(tools.points(1)[is_yellow][:, 2]) - np.nanmedian(tools.points(0)[-5:, :, 2])"""


def told(scripted_model, number):
    return scripted_model.requests[number]["messages"][-1]["content"]


def test_after_a_failed_cell_it_measures_a_distance_in_real_rgbd_frames(yard, script, scripted_model, shared_data):
    kitchen = shared_data / "images" / "seven_scenes"
    files = [kitchen / "camera-intrinsics.txt", *sorted(kitchen.glob("frame-0000[05]0.*"))]
    script(
        "p = tools.points(0)[240, 9999]",
        """
boxes = sorted(each['box'] for each in tools.detect(0, 'chair'))
pixels = [(int(0.8 * top + 0.2 * bottom), int((left + right) / 2)) for left, top, right, bottom in boxes]
a, b = (tools.points(0)[row, column] for row, column in (pixels[0], pixels[-1]))
print(np.array([pixels[0], pixels[-1]]).tolist())""",
        "ReturnAnswer(np.linalg.norm(a - b), 'm')",
    )
    question = "How far apart are the backs of the two chairs?"
    answer = yard.ask(question, agent=True, attachments=files, budget=Budget(seconds=900))
    assert "IndexError" in told(scripted_model, 2)
    # A pinhole's arithmetic, on the pixels that the detector chose.
    depth_mm = np.asarray(Image.open(kitchen / "frame-000000.depth.png"))
    pixels = json.loads(told(scripted_model, 3).splitlines()[1])
    a, b = (np.array([(x - 320) / 585, (y - 240) / 585, 1]) * depth_mm[y, x] / 1000 for y, x in pixels)
    assert 0.5 < answer.answer == approx(np.linalg.norm(a - b))
    assert (answer.tier, answer.unit, answer.confidence) == ("agent", "m", 0.65)
    assert answer.evidence.plan == "1. Measure it. 2. Check it."


def test_the_planner_sees_no_image_and_the_run_is_stored(yard, script, scripted_model, scan):
    script(KIOSK_HEIGHT, "ReturnAnswer(height, 'm')")
    answer = yard.ask("How tall is the yellow thing in cm?", agent=True, attachments=scan)
    assert (answer.answer, answer.unit, answer.confidence) == (approx(200, abs=2), "cm", 0.7)
    planner, _, after_showing = (json.dumps(request) for request in scripted_model.requests)
    assert "tools.points(index)" in planner
    assert ("image_url" in planner, "data:image/jpeg" in after_showing) == (False, True)
    assert "is_yellow: bool array of shape (320, 480)" in after_showing
    steps = yard.answer(answer.id).steps
    assert [step.input for step in steps if step.kind == "cell"] == [KIOSK_HEIGHT.strip(), "ReturnAnswer(height, 'm')"]
    assert [step.input for step in steps if step.kind == "tool"] == [
        "tools.image(1)",
        "tools.points(1)",
        "tools.points(0)",
    ]
    assert answer.tokens == 3 * 107


def test_a_stored_run_holds_no_path_even_where_a_file_is_unreadable(yard, script, scripted_model, scan, tmp_path):
    scan[1].write_bytes(b"not a picture")
    script("tools.depth(0)", "ReturnAnswer(None, reason='no depth')")
    stored = yard.answer(yard.ask("How far?", agent=True, attachments=scan).id)
    assert "frame-0.depth.png" in told(scripted_model, 2)
    assert tmp_path.name not in repr(stored) + json.dumps(scripted_model.requests)


def test_a_page_gives_no_metres_and_a_place_no_pixels(yard, new_world, with_models, script, scripted_model):
    page = with_models(two_buttons(new_world()), standard_model="openai/coder")
    refused = [f"ReturnAnswer(world.distance('a', 'b'), '{unit}')" for unit in ("m", "square metres", "cm²", "m/s")]
    script(*refused, "ReturnAnswer(world.count('mug'))", "ReturnAnswer(world.distance('a', 'b'), 'px')")
    assert page.ask("What is the gap?", agent=True).text == "60 px"
    assert "CSS pixels" in told(scripted_model, 2)
    script(f"{GAP}\nReturnAnswer(gap, 'px')", "ReturnAnswer(gap, 'm')")
    assert yard.ask(HOW_FAR, agent=True).text == "3 m"


def test_an_area_is_converted_before_it_is_matched_with_options(yard, script):
    script(f"{GAP}\nReturnAnswer(gap ** 2, 'm')", "ReturnAnswer(gap ** 2, 'm^2')")
    assert yard.ask("What is the area in ft^2?", agent=True, options=["9", "97"]).answer == "97"


def test_poses_are_estimated_where_none_is_given_and_lower_the_confidence(yard, script, scan):
    script("poses = tools.reconstruct()['poses']\nReturnAnswer(np.linalg.norm((poses[1] - poses[0])[:3, 3]), 'm')")
    answer = yard.ask("How far did the camera move?", agent=True, attachments=[f for f in scan if "pose" not in f.name])
    assert (answer.answer, answer.confidence) == (approx(0.5, abs=0.05), 0.5)


def test_it_follows_something_through_a_video(yard, script, tmp_path, painted):  # noqa: F811
    walk = [(t / 2, scenes.render([scenes.Thing("person", 7, t * 0.6 - 1)])[0]) for t in range(4)]
    (tmp_path / "camera.yaml").write_text(yaml.safe_dump(scenes.CAMERA))
    script("""
ys = [tools.locate(i, 'person')[0]['position'][1] for i in range(len(InputImages))]
ReturnAnswer(np.polyfit([each['time_s'] for each in Metadata['images']], ys, 1)[0], 'm/s')""")
    files = [scenes.write_video(tmp_path / "walk.mp4", walk), tmp_path / "camera.yaml"]
    assert yard.ask("How fast is the walker?", agent=True, attachments=files).answer == approx(1.2, abs=0.1)


def test_a_camera_file_names_the_lidar_and_pixels_and_points_agree(yard, script, scripted_model, tmp_path):
    scenes.render([])[0].save(tmp_path / "yard.png")
    np.save(tmp_path / "yard.npy", [[0, 0, 5.0], [0, 0, 9.0]])
    camera = scenes.CAMERA | {"lidar": "{stem}.npy", "camera_from_lidar": np.eye(4).tolist()}
    (tmp_path / "camera.yaml").write_text(yaml.safe_dump(camera))
    script("""
spot = tools.on_floor(0, tools.project(0, [6, 1, 0])[0])
up = tools.camera(0)['position'][2]
ReturnAnswer({'x': spot[0], 'y': spot[1], 'up': up, 'depth': tools.depth(0)[160, 240]})""")
    answer = yard.ask("Where is it?", agent=True, attachments=sorted(tmp_path.iterdir()))
    assert answer.answer == approx({"x": 6, "y": 1, "up": 3, "depth": 5})


def test_a_count_is_not_taken_for_a_length(yard, script):
    script("ReturnAnswer(world.count('crate'))")
    assert yard.ask("How many crates are in yard 2?", agent=True).answer == 3


def test_an_edited_notebook_cell_reads_the_world_itself(yard, script, environment, monkeypatch, capsys):
    for name in ("NEO4J_URI", "NEO4J_PASSWORD", "GROUNDGRAPH_HOME"):
        monkeypatch.setenv(name, environment[name])
    script("ReturnAnswer(world.count('crate'))")
    steps = yard.answer(yard.ask("How many crates?", agent=True).id).steps
    with closing(Replay(json.loads(steps[0].input), [], {"world.count('crate')": "99"})) as replay:
        replay.run_cell("", "world.count('crate'), world.count('cone')")
    assert "(99, 1)" in capsys.readouterr().out


def test_files_that_do_not_fit_together_are_refused_before_any_call(yard, scripted_model, scan):
    for left_out, fault in (("1.pose", "a pose for every image"), ("1.color", "goes with no image")):
        with pytest.raises(BadInput, match=fault):
            yard.ask("How tall?", agent=True, attachments=[each for each in scan if left_out not in each.name])
    assert scripted_model.requests == []


def test_the_router_turns_to_it_last_and_keeps_its_own_doubt_over_a_guess(yard, script, scripted_model):
    question = "What area does the triangle of crates cover?"
    scripted_model.script.append({"need": "code"})
    script("""
a, b, c = (np.array(each['position']) for each in world.entities('crate'))
ReturnAnswer(np.linalg.norm(np.cross(b - a, c - a)) / 2, 'm2')""")
    answer = yard.ask(question)
    assert (answer.answer, answer.text, answer.tier, answer.confidence) == (14, "14 m2", "agent", 0.8)
    scripted_model.script.append({"need": "code"})
    script("ReturnAnswer(12, 'm2')", "ReturnAnswer(12, 'm2')")
    assert yard.ask(question).answer is None


@pytest.mark.parametrize(
    ("cells", "value", "confidence"),
    [
        (["ReturnAnswer(3, 'm')"], 3, 0.2),
        ([GAP, "ReturnAnswer(3.0, 'm')", "ReturnAnswer(3.0, 'm', confidence=1)"], 3, 0.2),
        ([GAP, "ReturnAnswer(3.0, 'm')", "ReturnAnswer(gap, 'm', confidence=1)"], 3, 0.8),
        ([GAP, "ReturnAnswer(gap * np.nan)", "ReturnAnswer('far')", "ReturnAnswer(gap, confidence=0.3)"], 3, 0.3),
        (["ReturnAnswer(None, reason='it is hidden')"], None, 0),
    ],
)
def test_confidence_follows_what_was_measured(yard, script, cells, value, confidence):
    script(*cells)
    answer = yard.ask(HOW_FAR, agent=True)
    assert (answer.answer, answer.confidence) == (value, confidence)


def test_the_world_is_read_only_and_has_a_past(new_world, with_models, script, scripted_model, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "a password")
    world = with_models(new_world(), standard_model="openai/coder")
    world.observe(
        [point("a", 0, t=0, label="cone"), point("b", 2, t=0, label="cone"), point("b", 5, t=9, label="cone")]
    )
    script(
        """
import os
print('password' in str(os.environ).lower())
for call in (world.delete, lambda: world.near('a', 'far'), lambda: world.entity('c'), lambda: tools.depth(0)):
    try: call()
    except ToolError as error: print(error)""",
        "then = world.at(world.trajectory('b')['waypoints'][0]['time'])",
        "ReturnAnswer(world.distance('a', 'b') - then.distance('a', 'b'))",
    )
    answer = world.ask("By how much did the gap grow?", agent=True, options=["2", "3"])
    _, has_password, deleting, mistyped, unknown, no_image, *_ = told(scripted_model, 2).splitlines()
    assert (has_password, no_image) == ("False", "No image came with the question.")
    assert deleting.startswith('Unknown tool "world.delete"')
    assert mistyped.endswith("Call world.near(id, radius_m, label=None).")
    assert unknown.startswith('Unknown id "c"')
    assert (answer.answer, sorted(answer.evidence.entities)) == ("3", ["a", "b"])


def test_the_model_is_told_of_a_dead_kernel_and_may_lack_eyes(yard, script, scripted_model):
    script("import os; os._exit(1)", f"{GAP}\nshow(np.eye(20))", Say("No images.", 400), "ReturnAnswer(gap, 'm')")
    assert yard.ask(HOW_FAR, agent=True).answer == 3
    assert "every variable and file is gone" in told(scripted_model, 2)
    assert "Images cannot be sent" in told(scripted_model, 4)


def test_spent_steps_and_tokens_and_a_missing_sandbox_give_no_answer(yard, script, scripted_model, monkeypatch):
    monkeypatch.setattr(loop, "MOST_STEPS", 2)
    script("1", Say("It is 3 m."))
    assert yard.ask(HOW_FAR, agent=True).text == "I cannot tell, because the agent had no answer after 2 steps."
    assert "budget of 100 tokens" in yard.ask(HOW_FAR, agent=True, budget=Budget(tokens=100)).text

    def none():
        raise NoSandbox("it is not Linux")

    monkeypatch.setattr(kernel, "available_isolation", none)
    assert "apt install bubblewrap" in yard.ask(HOW_FAR, agent=True).text
    assert len(scripted_model.requests) == 3


def test_a_running_cell_can_be_cancelled(yard, script):
    cancelled = threading.Event()
    script(f"{GAP}\nimport time; time.sleep(25)", "ReturnAnswer(gap)")
    with pytest.raises(Cancelled):
        yard.ask(HOW_FAR, agent=True, cancelled=cancelled, on_step=lambda step: step.kind == "tool" and cancelled.set())


def test_the_notebook_runs_in_the_sandbox_from_copies_of_the_files(yard, script, scan, tmp_path, monkeypatch):
    (tmp_path / "table.csv").write_text("id,label,x,y\na,cone,0,0\nb,cone,3,4\n")
    script(f"open('{tmp_path}/escaped', 'w')", KIOSK_HEIGHT, "ReturnAnswer(height / world.distance('a', 'b'))")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setattr(worlds, "default_database", lambda: yard.database)

    def groundgraph(*arguments):
        words = [*map(str, arguments), "--world", yard.name, "--json"]
        return json.loads(CliRunner().invoke(command, words, catch_exceptions=False).stdout)

    attached = [f"--attach={each}" for each in (*scan, tmp_path / "table.csv")]
    answer = groundgraph("ask", "What is the ratio? ```\n![x](y)", "--agent", *attached)
    assert answer["answer"] == approx(0.4, abs=0.01)
    moved = shutil.move(scan[0], tmp_path / "renamed.png")
    with pytest.raises(BadInput, match="is elsewhere or has changed"):
        yard.notebook(answer["id"])
    offered = ("--attach", moved, "--attach", scan[0].parent)
    path = groundgraph("notebook", answer["id"], *offered, "--out", tmp_path / "run.ipynb")["notebook"]

    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert "````text\nWhat is the ratio? ```" in notebook.cells[0].source
    NotebookClient(notebook, timeout=300, startup_timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert f"Returned: {answer['answer']!r}" in "".join(output.get("text", "") for output in outputs)
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert not (tmp_path / "escaped").exists()
