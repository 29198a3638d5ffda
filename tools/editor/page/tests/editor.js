// Starts `kiln edit` in a folder of its own, and a headless Chromium to look at it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const PATIENCE = Number(process.env.KILN_PATIENCE ?? 120_000); // Milliseconds.
const root = fileURLToPath(new URL("../../../..", import.meta.url));
export const kiln = process.env.KILN_PROGRAM ?? join(root, "build/release/bin/kiln");

// It goes last of all, since an editor that is still running may write a draft.
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kiln-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

export function openBrowser() {
  const executablePath =
    process.env.KILN_CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
  return chromium.launch({
    executablePath,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  });
}

/** A folder with Kiln's recipes, inside another that the page may not reach. */
export function newFolder() {
  const outside = mkdtempSync(join(scratch, "test-"));
  const folder = join(outside, "work");
  mkdirSync(folder);
  cpSync(join(root, "data/recipes"), folder, { recursive: true });

  return folder;
}

export async function until(condition) {
  for (const end = Date.now() + PATIENCE; Date.now() < end;) {
    const found = await condition();
    if (found) return found;
    await new Promise((resume) => setTimeout(resume, 20));
  }
  throw new Error(`It never came true: ${condition}`);
}

export async function startEditor(test, folder, file, ...options) {
  const child = spawn(kiln, ["edit", file, "--no-open", ...options], {
    cwd: folder,
    env: { ...process.env, TMPDIR: scratch },
  });
  test.after(() => child.kill("SIGKILL"));
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  const closed = once(child, "close");
  const [line] = await Promise.race([
    once(child.stdout, "data"),
    closed.then(() => Promise.reject(new Error(errors))),
  ]);
  const address = line.toString().trim();

  const post = (name, question) =>
    fetch(`${address}api/${name}`, { method: "POST", body: JSON.stringify(question) });
  const ask = async (name, question = {}) => (await post(name, question)).json();
  return {
    address,
    post,
    ask,
    read: (name = file) => readFileSync(join(folder, name), "utf8"),
    /** The state, once nothing is cooking and it passes the test. */
    settled: (passes = () => true) =>
      until(async () => {
        const state = await ask("state");
        return !state.cook.isBusy && passes(state) && state;
      }),
    stop: async (signal) => (child.kill(signal), await closed, errors),
  };
}

/** A page on the editor. It lists all that goes wrong in it, and any request that goes elsewhere. */
export async function openPage(test, browser, editor) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  test.after(() => page.close());
  page.setDefaultTimeout(PATIENCE);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (entry) =>
      entry.type() === "error" && !/Failed to load/.test(entry.text()) && faults.push(entry.text()),
  );
  page.on(
    "request",
    (request) =>
      request.url().startsWith(editor.address) ||
      request.url().startsWith("blob:") ||
      faults.push(request.url()),
  );
  await page.goto(editor.address);

  /** Waits until the viewport has the model of such a state. */
  async function shown(passes) {
    const state = await editor.settled(passes);
    await page.locator(`[data-shown="${state.cook.model.serial}"]`).waitFor();
    return state;
  }
  await shown();
  const card = (name) =>
    page.locator(".card").filter({ has: page.locator("b").getByText(name, { exact: true }) });
  const field = (name) => page.getByRole("textbox", { name, exact: true });
  return { page, faults, shown, card, field };
}
