// Times the editor in headless Chromium: from a change in the page until the new buffers are on its
// stage. Drawing them is left out, since without a GPU that is done in software.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { newFolder, openBrowser, openPage, startEditor } from "../../tools/editor/page/tests/editor.js";

const cleanUps = [];
const run = { after: (cleanUp) => cleanUps.unshift(cleanUp) };
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Moves a slider as a drag does. Gives the milliseconds until the model is shown, and those of its cook. */
function timeChange(slider, value) {
  return slider.evaluate(
    (input, value) =>
      new Promise((finish) => {
        const start = performance.now();
        const observer = new PerformanceObserver((list) => {
          const [mark] = list.getEntriesByName("shown");
          if (!mark) return;
          observer.disconnect();
          finish({ whole: mark.startTime - start, cook: 1000 * mark.detail.seconds });
        });
        observer.observe({ type: "mark" });
        Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, value);
        input.dispatchEvent(new Event("input", { bubbles: true }));
      }),
    value,
  );
}

async function timeChanges(browser, editor, parameter, values, rest) {
  const { page } = await openPage(run, browser, editor);
  const times = [];
  for (const value of values) {
    await page.screenshot(); // It waits until the last frame has been drawn.
    await page.waitForTimeout(rest);
    times.push(await timeChange(page.getByLabel(`${parameter} slider`), value));
  }
  await page.close();
  return { cook: median(times.map((each) => each.cook)), more: median(times.map((each) => each.whole - each.cook)) };
}

const browser = await openBrowser();
try {
  const folder = newFolder();
  const steps = (count) => Array.from({ length: count }, (_, i) => 1.2 + 0.02 * i);
  const tower = await timeChanges(browser, await startEditor(run, folder, "tower.json"), "radius", steps(21), 400);

  const nodes = { ring: { step: "torus", rows: 500, columns: 1000 }, wide: { step: "transform", scale: ["size", 1, 1] } };
  writeFileSync(join(folder, "large.json"), JSON.stringify({ version: 1, parameters: { size: { value: 1, range: [1, 2] } }, nodes }));
  const editor = await startEditor(run, folder, "large.json");
  const large = await timeChanges(browser, editor, "size", steps(9), 1500);
  const model = (await editor.settled()).cook.model;
  const saves = [];
  for (let round = 0; round < 9; ++round) {
    const start = performance.now();
    await editor.ask("export", { model: model.serial, file: `large${round}.glb` });
    saves.push(performance.now() - start);
  }

  const save = median(saves);
  console.log("| Change | Cook, ms | Then, until the page has the buffers | Target |\n|---|--:|--:|--:|");
  console.log(`| The tower's radius | ${tower.cook.toFixed(0)} | ${tower.more.toFixed(0)} | 50 |`);
  console.log(`| ${model.triangles} triangles | ${large.cook.toFixed(0)} | ${large.more.toFixed(0)} | ${(2 * save).toFixed(0)}, twice a GLB save |`);
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
  await browser.close();
}
