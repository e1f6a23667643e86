import json
import socket
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from graph_service.errors import BadInput
from graph_service.reasoning.agent import kernel as kernels
from graph_service.reasoning.agent.derivation import Derivation
from graph_service.reasoning.agent.inside import wire
from graph_service.reasoning.agent.kernel import LIMITS, Kernel
from graph_service.reasoning.agent.prompts import code_in
from tests.sandbox.conftest import isolation  # noqa: F401


def serve(name, arguments, keywords):
    if name != "tools.double":
        raise BadInput("No such tool.")
    return arguments[0] * 2


@pytest.fixture(scope="module")
def kernel(isolation):  # noqa: F811
    limits = replace(LIMITS, memory_mb=200, processes=5, disk_mb=8, output_bytes=50_000)
    with Kernel(serve, {"images": []}, limits=limits, isolation=isolation) as started:
        yield started


def test_variables_last_and_feedback_names_them_with_a_short_error(kernel):
    first = kernel.run("grid = tools.double(np.array([[1, np.nan]]))\nprint('hello')\ngrid[0, 0].item()")
    assert (first.output, first.variables) == ("hello\n2.0\n", ["grid: float64 array of shape (1, 2), 1 NaN"])
    second = kernel.run("n = grid.size\nnp.linalg.inv(grid)")
    assert second.variables == ["n: int = 2"]
    assert second.error.splitlines()[0].endswith("line 2: np.linalg.inv(grid)")
    assert len(second.error.splitlines()) == 2
    assert kernel.run("tools.other()").error.endswith("ToolError: No such tool.")
    assert kernel.run("tools.double(object())").error.endswith("Use numbers, text, lists, dicts and arrays")
    assert kernel.run("exit()").lost_variables is False


def test_arrays_and_figures_are_shown(kernel):
    result = kernel.run("show(np.eye(20) > 0)\nplt.plot(scipy.special.expit([0, 1]))\nplt.show()", seconds=120)
    assert (result.error, [image.size for image in result.images]) == (None, [(20, 20), (640, 480)])
    assert result.images[0].getpixel((3, 3)) == (255, 255, 255)


def test_a_cell_reaches_no_file_or_listener_outside(kernel, tmp_path):
    (tmp_path / "secret").write_text("hush")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connecting = f"import socket; socket.create_connection({listener.getsockname()}, 5)"
        for code in (f"open('{tmp_path}/secret').read()", f"open('{tmp_path}/new', 'w')", connecting):
            assert kernel.run(code).error.splitlines()[-1].startswith(("PermissionError", "FileNotFoundError"))
    assert [path.name for path in tmp_path.iterdir()] == ["secret"]


@pytest.mark.parametrize(
    ("code", "seconds", "fault"),
    [
        ("time.sleep(20)", 0.2, "ran for over 0.2 s"),
        ("while time.time() < began + 20: kept = kept + 0", 0.2, "ran for over 0.2 s"),
        ("while time.time() < began + 20: tools.double(1)", 0.2, "ran for over 0.2 s"),
        ("print('x' * 200_000); time.sleep(20)", 30, "printed too much"),
    ],
)
def test_a_hung_cell_is_interrupted_and_its_variables_are_kept(kernel, monkeypatch, code, seconds, fault):
    monkeypatch.setattr(kernels, "GRACE_SECONDS", 15)
    kernel.run("import time; began, kept = time.time(), 21")
    assert kernel.run(code, seconds=seconds).error.endswith(f"the cell {fault}. Its variables are kept.")
    assert kernel.run("tools.double(kept)").output == "42\n"


# Each gives up by itself at a few times the limit.
@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("for _ in range(4): os.fork()\ntime.sleep(20)", "it passed the limit of 5 processes"),
        ("held = b'x' * (400 << 20); time.sleep(20)", "it passed the memory limit of 200 MB"),
        ("for n in range(24): open(str(n), 'wb').write(bytes(1 << 20))\ntime.sleep(20)", "it passed the disk limit"),
        ("os._exit(7)", "it exited with code 7"),
        ("os.write(int(sys.argv[1]), b'garbage!' * 4); time.sleep(20)", "it sent a message that makes no sense"),
    ],
)
def test_a_dead_kernel_is_replaced_and_says_why(kernel, monkeypatch, code, why):
    monkeypatch.setattr(kernels, "GRACE_SECONDS", 15)
    assert kernel.run(f"import os, sys, time; kept = 1\n{code}").error.startswith(f"The kernel died: {why}")
    assert kernel.run("'kept' in dir()").output == "False\n"


def test_a_cell_that_ignores_the_interrupt_costs_its_kernel(kernel, monkeypatch):
    monkeypatch.setattr(kernels, "GRACE_SECONDS", 0.1)
    kernel.run("import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN)")
    result = kernel.run("time.sleep(20)", seconds=0.1)
    assert result.lost_variables
    assert "did not stop when interrupted" in result.error


@settings(max_examples=40)
@given(
    arrays(st.sampled_from(["bool", "uint8", "<i8", ">f4", "<f8"]), st.lists(st.integers(0, 3), max_size=3).map(tuple))
)
def test_an_array_crosses_unchanged_however_it_is_cut(array):
    encoded = wire.encode({"a": array.T, "b": [array]})
    received = bytearray(encoded[:-1])
    assert wire.take(received) is None
    received += encoded[-1:]
    message = wire.take(received)
    np.testing.assert_array_equal(message["a"], array.T)
    np.testing.assert_array_equal(message["b"][0], array)
    assert not received


@pytest.mark.parametrize("array", [["O", [1], 0], ["uint8", [99], 0], ["uint8", [1], -4], ["uint8", "x", 0], 5])
def test_only_plain_arrays_that_are_all_there_are_read(array):
    text = json.dumps({"a": {"$array": array}}).encode()
    with pytest.raises(wire.Garbled):
        wire.take(bytearray(wire.HEADER.pack(len(text), 8) + text + bytes(8)))


@pytest.mark.parametrize(
    ("code", "origin"),
    [
        ("ReturnAnswer(round(d * 100), 'cm')", "computed"),
        ("ReturnAnswer(3.0, 'm', confidence=d)", "typed"),
        ("d = 3.0\nReturnAnswer(d)", "typed"),
        ("a = np.array([1, 2])\nReturnAnswer(np.linalg.norm(a))", "typed"),
        ("gaps = []\nfor e in world.entities(): gaps.append(e['size'][0])\nReturnAnswer(max(gaps))", "computed"),
        ("n = 0\nfor e in world.entities():\n  if e['size'][0] > 1: n += 1\nReturnAnswer(n)", "computed"),
        ("def gap(): return world.distance('a', 'b')\nReturnAnswer(gap())", "computed"),
        ("def guess(x): return x * 2\nReturnAnswer(guess(4))", "typed"),
        ("try:\n  g = d * 2\nexcept ToolError:\n  g = None\nReturnAnswer(g)", "computed"),
        ("if d > 1:\n  ReturnAnswer('far')", "chosen"),
        ("word = 'far' if d > 1 else 'near'\nReturnAnswer(2.5 if d else 1)", "chosen"),
    ],
)
def test_a_typed_answer_is_told_from_a_computed_one(code, origin):
    derivation, lines = Derivation(), code.splitlines()
    derivation.follow("d = world.distance('a', 'b')", 1, returned_at_line=None)
    statements = sum(not line.startswith((" ", "except")) for line in lines)
    assert derivation.follow(code, statements - 1, returned_at_line=len(lines)) == origin


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("So:\r\n```Python\r\nx = 1\r\n```", "x = 1"),
        ("```\nx = 1\n```\nIt prints 5.\n```python\nReturnAnswer(5)\n```", "x = 1"),
        ('```json\n{"a": 1}\n```\n  ```py\n  x = 1\n  ```', "x = 1"),
        ("```python\nx = (1,", None),
        ("It is about 3 m.", None),
    ],
)
def test_the_first_whole_block_of_python_is_the_cell(reply, code):
    assert code_in(reply) == code
