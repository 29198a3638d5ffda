// Keeps the stage in step with the store. It needs no React, so new buffers wait for no panel.

import { create } from "zustand";

import { patternOf } from "../nodes";
import { ask, askLarge } from "../protocol";
import { complain, get, useStore } from "../store";
import { stage } from "./stage";

/** What the viewport says of the drawing on the stage. */
export const useShown = create<{
  serial: number;
  legend: [number, number] | null;
  uvSets: number[];
}>(() => ({
  serial: -1,
  legend: null,
  uvSets: [],
}));

/** Runs one job at a time. However often it is asked meanwhile, it then runs once more. */
function oneAtATime(job: () => Promise<void>): () => void {
  let isRunning = false;
  let isAsked = false;
  async function run(): Promise<void> {
    isRunning = true;
    while (isAsked) {
      isAsked = false;
      await job().catch(complain);
    }
    isRunning = false;
  }
  return () => {
    isAsked = true;
    if (!isRunning) void run();
  };
}

const showModel = oneAtATime(async () => {
  const { cook, display } = get();
  const model = cook.model.serial;
  const withEdges = display.wire || display.shading === "layout";
  const colours = display.shading === "lit" || display.shading === "unlit" ? display.colours : null;
  const parcel = await askLarge("drawing", { model, withEdges, colours });
  await stage.materials.fetchPictures(model, parcel.header);
  stage.show(parcel, display);
  performance.clearMarks("shown");
  performance.mark("shown", { detail: cook }); // For the browser's profiler, and the benchmark.
  const uvSets = new Set(
    parcel.header.parts.flatMap((part) => part.uvs.flatMap((place, set) => (place ? set : []))),
  );
  useShown.setState({ serial: model, legend: parcel.header.legend, uvSets: [...uvSets].sort() });
});

const showMarks = oneAtATime(async () => {
  const { cook, picked } = get();
  if (!picked) return stage.mark(new Float32Array(), new Float32Array(), false);
  const parcel = await askLarge("outlines", {
    model: cook.model.serial,
    domain: picked.domain,
    pattern: patternOf(picked),
  });
  stage.mark(
    parcel.array(Float32Array, parcel.header.ends),
    parcel.array(Float32Array, parcel.header.corners),
    picked.domain !== "primitive",
  );
});

const showLabels = oneAtATime(async () => {
  const { cook, display } = get();
  stage.label(
    display.numbers ? await ask("labels", { model: cook.model.serial, camera: stage.view() }) : [],
  );
});

export function followStore(): void {
  showModel();
  stage.controls.addEventListener("change", () => get().display.numbers && showLabels());
  useStore.subscribe((now, before) => {
    const isNew = now.cook.model !== before.cook.model;
    if (isNew || now.display !== before.display) showModel();
    if (now.picked !== before.picked || (isNew && now.picked)) showMarks();
    if (now.display.numbers !== before.display.numbers || (isNew && now.display.numbers))
      showLabels();
  });
}
