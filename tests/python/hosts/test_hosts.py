"""Real programs, driven without a window."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import kiln

HERE = Path(__file__).parent
GALLERY = ["tower", "rock", "tree", "fence", "terrain", "crate", "die", "level", "village"]

pytestmark = pytest.mark.filterwarnings("ignore::kiln.KilnWarning")


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def test_the_blender_add_on(root, recipes, tmp_path):
    blender = program("blender")
    shutil.copytree(root / "hosts/blender", "scripts/addons")
    shutil.copytree(Path(kiln.__file__).parent, "scripts/modules/kiln")
    # Blender finds its Python by the PATH, where another must not come first.
    environment = {"PATH": os.defpath, "HOME": str(tmp_path),
                   "BLENDER_USER_SCRIPTS": str(tmp_path / "scripts")}
    done = subprocess.run([blender, "--background", "--python-exit-code", "1", "--python",
                           HERE / "in_blender.py", "--", recipes],
                          env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and "The add-on works." in done.stdout, done.stdout + done.stderr


def import_into_godot(godot, names):
    """The editor imports a project's files as it opens, but does not then leave."""
    Path("project.godot").write_text("config_version=4\n")
    with subprocess.Popen([godot, "--path", ".", "--editor"], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as editor:
        deadline = time.monotonic() + 600
        while (len(list(Path(".import").glob("*.glb-*.md5"))) < len(names)
               and editor.poll() is None and time.monotonic() < deadline):
            time.sleep(0.2)
        editor.kill()


def shown(mesh):
    """Each Snapshot that is drawn, with the matrix that places it."""
    whole = mesh.compile()
    placements = whole.placements
    own = [(whole, np.identity(4))] if len(whole.triangles) else []
    return own + [(whole.parts[part], matrix)
                  for part, matrix in zip(placements.parts, placements.transforms)]


def test_godot_imports_the_gallery_and_the_village(recipes, tmp_path, monkeypatch):
    godot = program("godot3-server")
    monkeypatch.setenv("HOME", str(tmp_path / ".home"))
    models = {name: kiln.cook(recipes / f"{name}.json") for name in GALLERY}
    for name, mesh in models.items():
        mesh.bake_ao(samples=4, combine="multiply")
        mesh.save(f"{name}.glb")
    ring = kiln.torus()
    hulls = ring.duplicate()
    hulls.colliders(shape="hulls", max_hulls=6, suffix="-convcolonly")
    ring.primitives["name"] = "ring"
    ring.merge(hulls)
    ring.save("ring.glb", node_per_name=True)

    import_into_godot(godot, [*models, "ring"])
    shutil.copy(HERE / "in_godot.gd", ".")
    output = subprocess.run([godot, "--path", ".", "--script", "in_godot.gd"], capture_output=True,
                            text=True, timeout=600)
    assert "FOUND " in output.stdout, output.stdout + output.stderr
    found = json.loads(output.stdout.partition("FOUND ")[2].splitlines()[0])

    for name, mesh in models.items():
        parts = shown(mesh)
        seen = found[name]
        corners = 3 * sum(len(part.triangles) for part, _ in parts)
        assert (seen["placements"], 3 * seen["triangles"]) == (len(parts), corners), name
        assert seen["top"] == pytest.approx(
            max((part["P"] @ matrix[1, :3] + matrix[1, 3]).max() for part, matrix in parts),
            abs=1e-3), name
        # Godot keeps eight bits of each colour.
        red = sum(part["Cd"][part.triangles, 0].sum() for part, _ in parts)
        assert seen["red"] / corners == pytest.approx(red / corners, abs=0.005), name
        assert {each.material for part, _ in parts for each in part.ranges} - {""} <= set(
            seen["materials"]), name

    linear = np.array(models["tower"].materials["tiles"].colour)
    assert found["tower"]["materials"]["tiles"] == pytest.approx(
        1.055 * linear**(1 / 2.4) - 0.055, abs=1e-3)
    village = models["village"].compile()
    assert len(found["village"]["meshes"]) == len(village.parts) + (len(village.triangles) > 0)
    assert len(village.parts) < found["village"]["placements"] / 4
    assert found["ring"]["shapes"] == ["ConvexPolygonShape"] * len(set(hulls.primitives["name"]))
    assert found["ring"]["placements"] == 1 and "ring" in found["ring"]["nodes"]
