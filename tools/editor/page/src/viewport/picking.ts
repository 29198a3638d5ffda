// Kiln's own ray queries find what is under the cursor, so the numbers are the Detail's.

import { shownPath } from "../actions";
import { ask, type Picked, type Pixel } from "../protocol";
import { complain, get, set } from "../store";
import { stage } from "./stage";

export type Way = "replace" | "toggle" | "add";

export function pick({ domain, numbers }: Picked, way: Way): void {
  const old = get().picked;
  if (way !== "replace" && numbers.length === 0) return;
  const all = new Set(way !== "replace" && old?.domain === domain ? old.numbers : []);
  for (const number of numbers) {
    if (way !== "toggle" || !all.delete(number)) all.add(number);
  }
  set({ picked: all.size > 0 ? { domain, numbers: [...all], node: shownPath() } : null });
}

/** With `from`, all that is in the box from there. */
export function pickAt(at: Pixel, way: Way, from?: Pixel): void {
  const { cook, pickDomain: domain, display } = get();
  if (display.shading === "layout") return;
  ask("pick", { model: cook.model.serial, camera: stage.view(), domain, at, from }).then(
    (found) => pick(found, way),
    complain,
  );
}
