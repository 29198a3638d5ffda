import inspect
import json
import os
import pickle
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pytest

import kiln

STEPS = {step["name"]: step for step in kiln.steps()}


def volume_of(mesh):
    return json.loads(mesh.info(json=True))["volume"]


def callable_of(name):
    return getattr(kiln.Detail if STEPS[name]["inputs"] else kiln, name.replace("-", "_"))


def as_value(option, word):
    if option["type"] not in ("integer", "real"):
        return word
    numbers = [float(each) for each in re.split("[, ]", word)]
    return numbers[0] if len(numbers) == 1 else numbers


def run_as_python(words):
    """Makes the calls that a command line stands for, and returns the top of its stack."""
    stack = []
    while words:
        step = STEPS[words.pop(0)]
        options = {option["name"]: option for option in step["options"]}
        values = {}
        while words and words[0] not in STEPS:
            option = (options[words.pop(0)[2:]] if words[0].startswith("--")
                      else next(each for each in step["options"] if each["positional"]))
            value = True if option["type"] == "flag" else as_value(option, words.pop(0))
            key = option["name"].replace("-", "_") + ("_" if option["name"] == "from" else "")
            values[key] = values.get(key, []) + [value] if option["repeatable"] else value
        inputs = stack[len(stack) - step["inputs"]:]
        result = callable_of(step["name"])(*inputs, **values)
        if isinstance(result, kiln.Detail):
            stack.append(result)
        elif not step["report"]:
            del stack[len(stack) - step["inputs"] + 1:]
        stack[-1].validate()
    return stack[-1]


@pytest.mark.filterwarnings("ignore::kiln.KilnWarning")
@pytest.mark.parametrize("name", STEPS)
def test_each_example_gives_what_the_command_line_gives(name, command, root):
    os.symlink(root / "data", "data")
    kiln.box().save("model.obj")
    words = shlex.split(STEPS[name]["example"])
    subprocess.run([command, *words, "save", "wanted.bgeo"], check=True, capture_output=True)
    run_as_python(words).save("made.bgeo")
    assert Path("made.bgeo").read_bytes() == Path("wanted.bgeo").read_bytes()


def test_each_step_has_its_help_and_signature():
    assert "front: The faces that moved" in kiln.Detail.extrude.__doc__
    assert inspect.signature(kiln.grid).parameters["size"].default == (1, 1)
    assert list(inspect.signature(kiln.box().boolean).parameters)[0] == "other"
    assert all(callable_of(name).__doc__ for name in STEPS)


def test_results_select_what_they_name_in_any_step():
    mesh = kiln.grid(size=(3, 3), rows=3, columns=3)
    top = mesh.extrude(group=[4], distance=1).front
    assert (len(top), top.domain) == (1, "primitive")
    mesh.transform(group=top, translate=(0, 1, 0))  # It works on points.
    assert np.count_nonzero(mesh.points["P"][:, 1] == 2) == 4
    mesh.delete(group=mesh.points["P"][:, 1] == 2)  # It works on primitives.
    assert len(mesh.primitives) == 12
    mesh.delete(group=[])
    assert len(mesh.primitives) == 12
    with pytest.raises(kiln.StaleError):
        mesh.delete(group=top)
    with pytest.raises(kiln.StaleError):
        mesh.primitives.counts[top]
    with pytest.raises(kiln.StaleError):
        kiln.sphere().extrude(group=kiln.box().primitives.select([1]))
    assert mesh.fuse().removed == 0


def test_a_mask_that_fits_two_kinds_must_say_which():
    ring = kiln.torus()
    mask = ring.points["P"][:, 1] > 0.01
    with pytest.raises(ValueError, match="points or primitives"):
        ring.delete(group=mask)
    assert len(ring.points.select(mask)) == len(ring.primitives.select(mask)) == mask.sum()


def test_kept_holes_keep_numbers():
    mesh = kiln.grid(rows=2, columns=2)
    mesh.primitives["id"] = np.arange(4)
    mesh.keeps_holes = True
    mesh.delete(group=[1])
    assert mesh.primitives["id"][mesh.primitives.select()].tolist() == [0, 2, 3]
    assert mesh.primitives.counts.tolist() == [4, 0, 4, 4]
    assert mesh.to_arrays().counts.tolist() == [4, 4, 4]


def test_further_inputs_paths_and_settings(recipes, tmp_path):
    mesh = kiln.box()
    mesh.boolean(kiln.box(size=(0.5, 2, 0.5)), op="subtract")
    mesh.merge(mesh, kiln.box())
    assert volume_of(mesh) == pytest.approx(2.5)
    mesh.vex("@a = npoints(1) * chv('v').y;", kiln.box(), set={"v": (1, 2, 3)})
    assert mesh.points["a"][0] == 16
    mesh.save(tmp_path / "tür.bgeo")
    assert len(kiln.load(tmp_path / "tür.bgeo").points) == len(mesh.points)
    low, high = (kiln.cook(recipes / "tower.json", set={"floors": n}) for n in (1, 2))
    assert len(low.points) < len(high.points)


@pytest.mark.parametrize("call, kind, message", [
    (lambda mesh: mesh.extrude(distanse=1), TypeError, "did you mean 'distance'"),
    (lambda mesh: mesh.extrude(0.3), TypeError, "by name"),
    (lambda mesh: mesh.extrude(distance="far"), TypeError, "takes numbers"),
    (lambda mesh: mesh.extrude(back="no"), TypeError, "True or False"),
    (lambda mesh: mesh.extrude(distance=float("nan")), ValueError, "distance"),
    (lambda mesh: mesh.extrude(group="roof"), KeyError, "^there is no group 'roof'"),
    (lambda mesh: mesh.extrude(group=[True, False]), ValueError, "mask"),
    (lambda mesh: mesh.extrude(group=[-1]), ValueError, "from 0"),
    (lambda mesh: mesh.boolean(), TypeError, "2 Details"),
    (lambda mesh: mesh.subdivide(levels=1.5), ValueError, "whole"),
    (lambda mesh: mesh.save("no/such.obj"), FileNotFoundError, "such.obj"),
    (lambda mesh: mesh.save("a\0.obj"), ValueError, "null"),
    (lambda mesh: kiln.load("absent.obj"), FileNotFoundError, "absent.obj"),
    (lambda mesh: kiln.grid(rows=10**6, columns=10**6), kiln.LimitError, "limit")])
def test_errors_are_of_fitting_kinds_and_change_nothing(call, kind, message):
    mesh = kiln.box()
    before = pickle.dumps(mesh)
    with pytest.raises(kind, match=message):
        call(mesh)
    assert pickle.dumps(mesh) == before


def test_a_warning_points_at_the_caller_and_output_is_printed(capsys):
    with pytest.warns(kiln.KilnWarning, match="STL") as caught:
        kiln.box().save("box.stl")
    assert caught[0].filename == __file__
    kiln.empty().vex("printf('hello');", domain="detail")
    assert capsys.readouterr().out == "hello"


def test_progress_is_heard_and_can_cancel():
    mesh = kiln.torus(rows=60, columns=60)
    before = pickle.dumps(mesh)
    with pytest.raises(kiln.Cancelled):
        mesh.bake_ao(progress=lambda fraction: fraction < 0.2)
    with pytest.raises(ZeroDivisionError):
        mesh.bake_ao(progress=lambda fraction: 1 / 0)
    with pytest.raises(kiln.BusyError):
        mesh.bake_ao(progress=lambda fraction: mesh.points["P"])
    assert pickle.dumps(mesh) == before
    heard = []
    mesh.bake_ao(samples=8, progress=heard.append)
    assert heard == sorted(heard) and len(heard) > 2


def test_a_long_call_lets_other_threads_run_and_obeys_ctrl_c():
    # A shell starts its background jobs with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    mesh = kiln.torus(rows=200, columns=200)

    def interrupt():
        while True:
            try:
                time.sleep(0.01)
                mesh.validate()
            except kiln.BusyError:  # So the bake is under way.
                return os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        mesh.bake_ao(samples=100_000)
    assert "Cd" not in mesh.points


def test_threads_do_not_change_results():
    meshes = [kiln.torus(), kiln.torus()]
    with kiln.threads(1):
        meshes[0].bake_ao(samples=8)
    meshes[1].bake_ao(samples=8)
    assert pickle.dumps(meshes[0]) == pickle.dumps(meshes[1])


@kiln.step
def lift_up(mesh: kiln.Detail, *, height: Annotated[float, "How far"] = 1, group: str = "",
            axis: Literal["x", "y"] = "y", fails: bool = False):
    """Raises points."""
    with mesh.points.edit("P") as positions:
        positions[mesh.points.select(group), "xy".index(axis)] += height
    if fails:
        raise OverflowError("too high")


@kiln.step
def dots(count: int, at: tuple[float, float, float] = (0, 0, 0)) -> kiln.Detail:
    return kiln.Detail.from_arrays([at] * count)


def test_a_function_becomes_a_step():
    mesh = dots(3, at=2)
    mesh.lift_up(group=[1], height=5, axis="x")
    with pytest.raises(OverflowError):
        lift_up(mesh, fails=True)
    with pytest.raises(ValueError, match="one of x|y"):
        mesh.lift_up(axis="z")
    assert mesh.points["P"].tolist() == [[2, 2, 2], [7, 2, 2], [2, 2, 2]]
    assert "height: How far" in mesh.lift_up.__doc__


def test_recipes_run_such_steps_in_parallel():
    graph = kiln.Graph()
    graph.add("start", "dots", count=40)
    graph.add("each", "for_each", nodes={"up": {"step": "lift-up", "height": "piece"}})
    assert graph.cook().points["P"][:, 1].tolist() == list(range(40))
    graph.set_option("each/up", "fails", True)
    with pytest.raises(OverflowError, match="too high"):
        graph.cook()


def test_a_notebook_gets_a_picture():
    assert kiln.box()._repr_png_().startswith(b"\x89PNG")
    assert kiln.empty()._repr_png_().startswith(b"\x89PNG")


def test_the_manual_runs_and_has_sound_types(root):
    pytest.importorskip("mypy")
    os.symlink(root / "data", "data")
    pages = (root / "README.md").read_text() + (root / "docs/python.md").read_text()
    code = "".join(re.findall(r"```python\n(.*?)```", pages, re.DOTALL))
    Path("manual.py").write_text(code + "kiln.box().extrude(distance='far')  # type: ignore\n")
    checked = subprocess.run([sys.executable, "-m", "mypy", "--strict", "manual.py"],
                             capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", kiln.KilnWarning)
        exec(code, {})
    assert Path("hills.glb").exists()
