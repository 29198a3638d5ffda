// The server by itself: its files, its limits, and who may use it.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import test from "node:test";

import { newFolder, startEditor, until } from "./editor.js";

const POST = `// A post.
{
  "version": 1,
  "parameters": {"h": 2 /* metres */},
  "nodes": {
    "shaft": {"step": "box", "size": [1, "h", 1]}  // Square.
  }
}
`;
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const setHeight = (value, merge) => ({ kind: "set-parameter", name: "h", value, merge });

async function openPost(t, ...options) {
  const folder = newFolder();
  writeFileSync(join(folder, "post.json"), POST);
  return [folder, await startEditor(t, folder, "post.json", ...options)];
}

function statusOf(address, headers, body = "{}") {
  return new Promise((finish, fail) =>
    request(address, { method: "POST", headers, agent: false }, (response) =>
      finish(response.resume().statusCode),
    )
      .on("error", fail)
      .end(body),
  );
}

test("a save changes only what was changed, and a drag is one undo", async (t) => {
  const [, editor] = await openPost(t);
  for (const height of [3, 4, 4.5]) await editor.ask("change", setHeight(height, "drag"));
  assert.equal(editor.read(), POST);
  await editor.ask("change", { kind: "save" });
  assert.equal(editor.read(), POST.replace('"h": 2', '"h": 4.5'));
  await editor.ask("change", { kind: "undo" });
  const { file } = await editor.settled();
  assert.deepEqual([file.text, file.isSaved, file.canUndo], [POST, false, false]);
});

test("a node may be wrong for a while, and the last good model stays", async (t) => {
  const [, editor] = await openPost(t);
  const good = (await editor.settled()).cook.model;
  await editor.ask("change", { kind: "set-option", node: "shaft", option: "divisions", value: 0 });
  const { cook, file } = await editor.settled();
  assert.deepEqual([cook.model, cook.failure.node], [good, "shaft"]);
  assert.equal(file.text, POST.replace("1]}", '1], "divisions": 0}'));
  const refused = await editor.ask("change", {
    kind: "set-option",
    node: "shaft",
    option: "size",
    value: "hh",
  });
  assert.match(refused.message, /no parameter 'hh'/);
  assert.equal((await editor.settled()).file.text, file.text);
});

test("changes to the file, and to files that it reads, show at once", async (t) => {
  const [folder, editor] = await openPost(t);
  writeFileSync(join(folder, "post.json"), POST.slice(0, 40));
  assert.equal((await editor.settled((state) => state.file.fileError)).file.text, POST);
  writeFileSync(
    join(folder, "post.json"),
    '{"version": 1, "nodes": {"m": {"step": "load", "file": "m.obj"}}}',
  );
  await editor.settled((state) => state.cook.failure && !state.file.fileError);
  writeFileSync(join(folder, "m.obj"), TRIANGLE);
  assert.ok((await editor.settled((state) => state.cook.model.triangles === 1)).file.isSaved);
});

test("a conflict loses neither version", async (t) => {
  const theirs = POST.replace("Square", "Theirs");
  const ours = POST.replace('"h": 2', '"h": 3');
  for (const keepsOwn of [true, false]) {
    const [folder, editor] = await openPost(t);
    await editor.ask("change", setHeight(3));
    writeFileSync(join(folder, "post.json"), theirs);
    assert.match((await editor.ask("change", { kind: "save" })).message, /changed elsewhere/);
    assert.ok((await editor.settled()).file.hasConflict);
    assert.equal(editor.read(), theirs);
    await editor.ask("change", { kind: "resolve", keepsOwn });
    assert.equal(editor.read(), keepsOwn ? ours : theirs);
    await editor.ask("change", { kind: "undo" });
    assert.equal((await editor.settled()).file.text, keepsOwn ? theirs : ours);
  }
});

test("a file that is no recipe is kept when it is replaced, and no link is followed", async (t) => {
  const [folder, editor] = await openPost(t);
  writeFileSync(join(folder, "../other"), "Other");
  symlinkSync("../other", join(folder, "post.json.replaced"));
  await editor.ask("change", setHeight(3));
  writeFileSync(join(folder, "post.json"), "Half typed");
  await editor.ask("change", { kind: "resolve", keepsOwn: true });
  assert.deepEqual(
    [editor.read("../other"), editor.read("post.json.replaced-2")],
    ["Other", "Half typed"],
  );
});

test("what was not saved outlasts the server", async (t) => {
  const [folder, first] = await openPost(t);
  await first.ask("change", setHeight(3));
  assert.match(await first.stop("SIGINT"), /not saved.*post\.json\.unsaved/);

  const second = await startEditor(t, folder, "post.json");
  assert.ok((await second.settled()).file.isRestored);
  await second.ask("change", setHeight(7.25));
  await until(() => second.read("post.json.unsaved").includes("7.25"));
  await second.stop("SIGKILL");

  writeFileSync(join(folder, "post.json"), POST.replace("Square", "Meanwhile"));
  const third = await startEditor(t, folder, "post.json");
  const { file } = await third.settled();
  assert.ok(file.hasConflict && file.text.includes("7.25"));
  await third.ask("change", { kind: "resolve", keepsOwn: true });
  await until(() => !existsSync(join(folder, "post.json.unsaved")));
});

test("a new name starts an empty recipe, and a model one that loads it", async (t) => {
  const folder = newFolder();
  const empty = await (await startEditor(t, folder, "new")).settled();
  assert.deepEqual(
    [empty.file.name, empty.recipe.nodes, empty.cook.failure],
    ["new.json", [], null],
  );
  for (const [model, recipe] of [
    ["rock.obj", "rock-2.json"],
    ["é {1}.OBJ", "é {1}.json"],
  ]) {
    writeFileSync(join(folder, model), TRIANGLE);
    const { file, cook } = await (await startEditor(t, folder, model)).settled();
    assert.deepEqual([file.name, cook.model.triangles], [recipe, 1]);
  }
  await assert.rejects(startEditor(t, folder, "absent.obj"), /there is no model/);
  writeFileSync(join(folder, "bad.json"), "{");
  await assert.rejects(startEditor(t, folder, "bad.json"), /bad\.json/);
  const { port } = new URL((await startEditor(t, folder, "die.json")).address);
  await assert.rejects(startEditor(t, folder, "tree.json", "--port", port), /in use/);
  await assert.rejects(startEditor(t, folder, "die.json"), /open in another editor/);
});

test("a slow cook shows its progress, and gives way to a newer one", async (t) => {
  const [, editor] = await openPost(t);
  const add = (node, options) =>
    editor.ask("change", { kind: "add", node, step: node, inputs: [], options });
  await add("subdivide", { levels: 6 });
  await editor.settled();
  await add("bake-ao", { samples: 50_000 });
  await until(async () => (await editor.ask("state")).cook.fraction > 0);
  await editor.ask("change", { kind: "set-option", node: "bake-ao", option: "samples", value: 1 });
  assert.deepEqual((await editor.settled()).cook.cooked, ["bake-ao"]);
});

test("each request needs the secret, the address, and a modest size", async (t) => {
  const [folder, editor] = await openPost(t);
  const { origin, host, port, hostname } = new URL(editor.address);
  const state = `${editor.address}api/state`;
  assert.equal(hostname, "127.0.0.1");
  assert.notEqual(
    new URL((await startEditor(t, folder, "die.json")).address).pathname,
    new URL(editor.address).pathname,
  );
  assert.equal(await statusOf(state, { host, origin }), 200);
  assert.equal((await fetch(`${origin}/main.js`)).status, 403);
  assert.equal(await statusOf(`${origin}/${"0".repeat(32)}/api/state`, {}), 403);
  assert.equal(await statusOf(state, { host: `other.test:${port}` }), 403);
  assert.equal(await statusOf(state, { origin: "http://other.test" }), 403);
  assert.equal(await statusOf(state, { origin: "null" }), 403);
  assert.equal(await statusOf(state, { "content-length": 5 << 20 }), 413);
  assert.equal(await statusOf(state, { "transfer-encoding": "chunked" }), 400);
  assert.equal(await statusOf(state, {}, "[".repeat(100_000)), 422);
  assert.equal(await statusOf(`${editor.address}api/change`, {}, '{"kind": 3}'), 400);
});

test("the page reaches only the recipe's folder, unless more is allowed", async (t) => {
  const [folder, editor] = await openPost(t);
  const outside = join(folder, "../work-2");
  mkdirSync(outside);
  writeFileSync(join(outside, "m.obj"), TRIANGLE);
  writeFileSync(join(outside, "m.mtl"), "newmtl a\n");
  symlinkSync(outside, join(folder, "link"));
  symlinkSync(join(outside, "m.mtl"), join(folder, "out.bin"));
  writeFileSync(
    join(folder, "inner.json"),
    '{"version": 1, "nodes": {"m": {"step": "load", "file": "link/m.obj"}}}',
  );
  writeFileSync(join(folder, "names.obj"), `mtllib ../work-2/m.mtl\nusemtl a\n${TRIANGLE}`);

  const model = (await editor.settled()).cook.model.serial;
  for (const file of [
    "../a.glb",
    join(outside, "a.glb"),
    "link/a.glb",
    "no/../link/a.glb",
    "out.gltf",
  ])
    assert.match(
      (await editor.ask("export", { model, file, replaces: true })).message,
      /outside/,
      file,
    );
  assert.deepEqual(readdirSync(outside), ["m.mtl", "m.obj"]);
  assert.equal(editor.read("out.bin"), "newmtl a\n");

  async function outcome(own, step, file) {
    await own.ask("change", { kind: "add", node: "x", step, inputs: [], options: { file } });
    const { cook } = await own.settled();
    await own.ask("change", { kind: "undo" });
    return [cook.failure?.message, ...cook.warnings].join("");
  }
  for (const [step, file] of [
    ["load", "../work-2/m.obj"],
    ["load", "link/m.obj"],
    ["cook", "inner.json"],
    ["vex", "link/m.obj"],
    ["load", "names.obj"],
  ])
    assert.match(await outcome(editor, step, file), /outside/, file);
  assert.equal(
    await outcome(
      await startEditor(t, folder, "die.json", "--allow", outside),
      "cook",
      "inner.json",
    ),
    "",
  );
});
