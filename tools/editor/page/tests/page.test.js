// The page, used as a person would. With KILN_PICTURES set to a folder, it leaves screenshots there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";

import { kiln, newFolder, openBrowser, openPage, startEditor, until } from "./editor.js";

const browser = await openBrowser();
test.after(() => browser.close());

/** Runs a test on a recipe of Kiln's, or on one with these nodes. Nothing may go wrong in the page. */
function scenario(title, recipe, use) {
  test(title, async (t) => {
    const folder = newFolder();
    const file = typeof recipe === "string" ? recipe : "own.json";
    if (file !== recipe)
      writeFileSync(join(folder, file), JSON.stringify({ version: 1, nodes: recipe }));
    const editor = await startEditor(t, folder, file);
    const opened = await openPage(t, browser, editor);
    const { page } = opened;
    const box = await page.locator(".stage").boundingBox();
    const middle = [box.x + box.width / 2, box.y + box.height / 2];
    const shoot = (name) =>
      process.env.KILN_PICTURES &&
      page.screenshot({ path: join(process.env.KILN_PICTURES, `${name}.png`) });
    const info = (model) =>
      JSON.parse(
        execFileSync(
          kiln,
          ["--quiet", model.endsWith(".json") ? "cook" : "load", model, "info", "--json"],
          { cwd: folder },
        ),
      );
    try {
      await use({ ...opened, editor, folder, middle, shoot, info });
    } finally {
      await shoot(`end of ${title}`);
      assert.deepEqual(opened.faults, []);
    }
  });
}

/** The colour of the viewport at a place, as it is on the screen. */
async function colourAt(page, [x, y]) {
  const picture = await page.screenshot({ clip: { x, y, width: 1, height: 1 } });
  return page.evaluate(
    async (bytes) => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    },
    [...picture],
  );
}

const looksLike = (page, place, wanted) =>
  until(async () =>
    (await colourAt(page, place)).every((part, i) => Math.abs(part - wanted[i]) <= 3),
  );

scenario(
  "sliders, colours and expressions change the tower",
  "tower.json",
  async ({ page, editor, shown, field, card, shoot }) => {
    const before = editor.read();
    const slider = await page.getByLabel("floors slider").boundingBox();
    await page.mouse.move(slider.x + 0.3 * slider.width, slider.y + 12);
    await page.mouse.down();
    await page.mouse.move(slider.x + slider.width, slider.y + 12, { steps: 8 });
    await page.mouse.up();
    await shown(({ recipe }) => recipe.parameters[0].source === 8);
    await page.keyboard.press("Control+z");
    await shown(({ file }) => file.text === before);

    await page.getByLabel("tiles colour").fill("#0000ff");
    const { cook } = await shown(({ file }) => file.text.includes('"tiles": [0, 0, 1]'));
    assert.deepEqual(cook.cooked, ["tiled", "roof", "whole", "plain", "mapped", "shaded"]);
    await page.getByRole("button", { name: "Undo" }).click();

    await card("corbel").click();
    await field("distance").fill("story / 4");
    await page.keyboard.press("Enter");
    await page.getByText("did you mean 'storey'").waitFor();
    await field("distance").fill("storey / 4");
    await page.keyboard.press("Control+s");
    await shown(({ file }) => file.isSaved && file.text !== before);
    assert.equal(editor.read(), before.replace('"distance": 0.35', '"distance": "storey / 4"'));
    await shoot("tower");
  },
);

scenario(
  "a recipe is built from the keyboard alone",
  "new.json",
  async ({ page, editor, shown, info }) => {
    const names = ({ recipe }) => recipe.nodes.map((node) => node.path).join(" ");
    async function add(search, wanted) {
      await page.keyboard.press("a");
      await page.getByRole("combobox", { name: "Search for a step" }).waitFor();
      await page.keyboard.type(search);
      await page.keyboard.press("Enter");
      await page.locator(".card.selected", { hasText: wanted }).waitFor();
    }
    await add("box", "box");
    await add("sphere", "sphere");
    await add("bool", "boolean");
    await add("repeat", "repeat");
    await page.keyboard.press("Enter");
    await add("subdiv", "subdivide");
    await page.keyboard.press("b");
    await shown(({ recipe }) => recipe.nodes[4].isBypassed);
    await page.keyboard.press("Escape");
    await page.keyboard.press("Delete");
    await page.locator(".card.selected", { hasText: "boolean" }).waitFor();
    await page.keyboard.press("ArrowUp");
    await page.locator(".card.selected", { hasText: "box" }).waitFor();
    await page.keyboard.press("F2");
    await page.keyboard.type("block\n");
    await page.locator(".card.selected", { hasText: "block" }).waitFor();
    await page.keyboard.press("Enter");
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("Control+s");
    const state = await shown(({ file }) => file.isSaved);
    assert.equal(names(state), "block sphere boolean");
    assert.deepEqual(JSON.parse(editor.read()).nodes.boolean.inputs, ["block", "sphere"]);
    assert.ok(Math.abs(info("new.json").volume - 2) < 1e-3 && state.viewed === "");
  },
);

scenario(
  "wires are dragged, and any node can be viewed",
  { cube: { step: "box" }, ring: { step: "torus" }, fine: { step: "subdivide" } },
  async ({ page, shown, card }) => {
    await card("cube").locator(".source").dragTo(card("fine").locator(".target"));
    assert.equal(
      (await shown(({ recipe }) => recipe.nodes[2].inputs[0] === "cube")).cook.model.counts
        .primitive,
      24,
    );
    await page.getByRole("button", { name: "View cube" }).click();
    await page.getByText("8 points · 6 primitives").waitFor();
    await card("fine").locator(".source").dragTo(card("fine").locator(".target"));
    await page.getByText("is in a cycle").waitFor();
  },
);

scenario(
  "picked elements show their attributes, and fill a group",
  { sheet: { step: "grid", rows: 3, columns: 3 }, raised: { step: "extrude", distance: 0.2 } },
  async ({ page, editor, shown, card, middle, shoot }) => {
    await card("raised").click();
    await page.getByRole("button", { name: "Pick group" }).click();
    await shown(({ cook }) => cook.model.node === "sheet");
    await page.keyboard.press("f");
    await page.mouse.click(...middle);
    await page.getByRole("heading", { name: "primitive 4" }).waitFor();
    await page.keyboard.press("w");
    await page.keyboard.press("p");
    await page.keyboard.press("n");
    await page.waitForTimeout(300);
    await shoot("picking");
    await page.getByRole("button", { name: "Use 1" }).click();
    const { recipe, cook } = await shown(({ viewed }) => viewed === "");
    assert.deepEqual(
      [recipe.nodes[1].options.group, cook.model.counts.primitive],
      ["primitives:4", 13],
    );

    await page.getByLabel("Pick", { exact: true }).selectOption("point");
    await page.keyboard.down("Control");
    await page.mouse.move(5, 90);
    await page.mouse.down();
    await page.mouse.move(2 * middle[0] - 5, 2 * middle[1] - 120, { steps: 2 });
    await page.mouse.up();
    await page.keyboard.up("Control");
    await page.getByText(/of 1\d picked/).waitFor();
    // The values are fetched after the pick is shown.
    const values = page.getByLabel("Picked element");
    await until(async () => /P\s+-?0\.\d+, 0/.test(await values.innerText()));
    assert.equal((await editor.settled()).cook.failure, null);
  },
);

scenario(
  "an error in code is marked where it is",
  { ball: { step: "sphere" }, code: { step: "vex", code: ["@Cd = {0, 1, 0};", "@P *= 1;"] } },
  async ({ page, shown, card, middle, shoot }) => {
    await page.keyboard.press("2");
    await card("code").click();
    await page.getByRole("textbox", { name: "Code" }).press("Control+End");
    await page.keyboard.type("\n@P.y += wobble;");
    await until(async () => (await page.locator(".cm-lintRange-error").innerText()) === "wobble");
    assert.equal(await page.locator(".card.failed b").innerText(), "code");
    await looksLike(page, middle, [0, 255, 0]);
    await shoot("code");
    await page.keyboard.press("Control+a");
    await page.keyboard.type("@Cd = 1;");
    await shown(({ cook, file }) => !cook.failure && file.text.includes('"@Cd = 1;"'));
    await looksLike(page, middle, [255, 255, 255]);
  },
);

scenario(
  "the spreadsheet scrolls through millions of rows",
  { dots: { step: "vex", count: 3, code: "addpoint(0, {0, 0, 0});" } },
  async ({ page, editor, shown }) => {
    await editor.ask("change", {
      kind: "set-option",
      node: "dots",
      option: "code",
      value: "addpoint(0, set(@elemnum, 0, 9));",
    });
    await editor.ask("change", {
      kind: "set-option",
      node: "dots",
      option: "count",
      value: 1_200_000,
    });
    await shown(({ cook }) => cook.model.counts.point === 1_200_000);
    await page.keyboard.press("s");
    await page.getByRole("cell", { name: "1, 0, 9" }).waitFor();
    await page.getByLabel("Rows").press("End");
    await page.getByRole("cell", { name: "1199999, 0, 9" }).waitFor();
    await page.getByLabel("Go to row").fill("654321");
    await page.getByRole("cell", { name: "654321, 0, 9" }).click();
    await page.getByRole("heading", { name: "point 654321" }).waitFor();
    assert.ok((await page.getByRole("row").count()) < 40);
  },
);

scenario(
  "textures, instances, attributes and UVs are drawn",
  {
    sheet: { step: "grid" },
    code: {
      step: "vex",
      code: "@Cd = @P.z > 0 ? {1, 0, 0} : {0, 0, 1}; @wear = @P.z; @group_all = 1;",
    },
    bare: { step: "delete-attribute", name: "Cd" },
    baked: { step: "transfer", inputs: ["bare", "code"], texture: 64 },
    packed: { step: "pack" },
  },
  async ({ page, middle: [x, y], shoot }) => {
    const [near, far] = [
      [x - 40, y + 30],
      [x + 40, y - 30],
    ];
    await page.keyboard.press("2");
    await looksLike(page, near, [255, 0, 0]);
    await looksLike(page, far, [0, 0, 255]);
    await page.getByLabel("Colour by").selectOption({ label: "group all" });
    await looksLike(page, near, [255, 137, 48]);
    await page.getByLabel("Colour by").selectOption({ label: "wear" });
    await page.locator(".legend", { hasText: /-0\.5\s+0\.5/ }).waitFor();
    await page.getByRole("button", { name: "Checker" }).click();
    await page.waitForTimeout(300);
    await shoot("checker");
    await page.keyboard.press("4");
    await until(async () => {
      const [red, green, blue] = await colourAt(page, [x + 9, y + 9]);
      return red > green + 15 && green > blue + 10 && red < 120;
    });
    await shoot("layout");
  },
);

scenario(
  "quick typing loses nothing, and a step with two inputs fits mid-chain",
  { cube: { step: "box" }, moved: { step: "transform" }, last: { step: "normals" } },
  async ({ page, shown, field }) => {
    await page.keyboard.press("/");
    await page.keyboard.type("mov\n");
    await field("translate 1").focus();
    for (const key of ["1", "Tab", "2", "Tab", "3", "Enter"]) await page.keyboard.press(key);
    await shown(({ file }) => file.text.includes("[1, 2, 3]"));
    await until(async () => (await field("translate 3").inputValue()) === "3");
    await page.keyboard.press("Escape");
    await page.keyboard.press("a");
    await page.keyboard.type("merge\n");
    const { recipe } = await shown(({ cook }) => cook.model.triangles === 24);
    assert.deepEqual(recipe.nodes.at(-1).inputs, ["merge"]);
  },
);

const MARKUP = '<img src="x" onerror="document.title = 1">';

scenario(
  "names stay text, and the model can be exported",
  { [MARKUP]: { step: "box" }, b: { step: "group", name: MARKUP } },
  async ({ page, card, info }) => {
    await card(MARKUP).click();
    await page.keyboard.press("s");
    await page.getByRole("button", { name: /^primitives/ }).click();
    await page.getByRole("columnheader", { name: "onerror" }).waitFor();
    assert.equal(await page.locator("img").count(), 1);

    for (const [format, last] of [["glb"], ["ply"], ["ply", "Replace"]]) {
      await page.keyboard.press("Control+e");
      await page.getByLabel("Format").selectOption(format);
      await page.getByRole("dialog").getByRole("button", { name: "Export" }).click();
      if (last) await page.getByRole("button", { name: last }).click();
      await page.getByRole("dialog").waitFor({ state: "detached" });
      assert.equal(info(`own.${format}`).volume, 1);
    }
  },
);

scenario(
  "a conflict and a stopped server are shown",
  "die.json",
  async ({ page, editor, folder, card }) => {
    const text = editor.read();
    writeFileSync(join(folder, "die.json"), '{"version": 1, "nodes": {"theirs": {"step": "box"}}}');
    await card("theirs").click();
    await page.keyboard.press("b");
    await page.getByText("not saved").waitFor();
    writeFileSync(join(folder, "die.json"), text);
    await page.getByRole("button", { name: "Take the file's" }).click();
    await card("theirs").waitFor({ state: "detached" });
    await page.keyboard.press("Control+z");
    await card("theirs").waitFor();

    await editor.stop("SIGTERM");
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download the recipe" }).click();
    assert.equal((await download).suggestedFilename(), "die.json");
  },
);
