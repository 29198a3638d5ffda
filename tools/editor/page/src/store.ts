// What the page knows: the server's state, and how it is being looked at.

import { create } from "zustand";

import { type Domain, type Picked, Refusal, type Source, type State, type Step } from "./protocol";

export type Shading = "lit" | "unlit" | "checker" | "layout";

export interface Display {
  shading: Shading;
  wire: boolean;
  normals: boolean;
  numbers: boolean;
  uvSet: number;
  colours: Source | null;
}

export interface Store extends State {
  steps: Map<string, Step>;
  isConnected: boolean;
  /** The loop whose nodes are shown, or "". */
  loop: string;
  selected: string | null;
  display: Display;
  pickDomain: Domain;
  /** With the node whose result they are in. */
  picked: (Picked & { node: string }) | null;
  /** The option that picked elements are wanted for, and the node that was on show before. */
  pickingFor: { node: string; option: string; viewed: string } | null;
  hasSheet: boolean;
  dialog: "add" | "find" | "export" | "keys" | null;
  notice: { text: string; isError: boolean } | null;
}

/** It is filled in before anything is drawn. */
export const useStore = create<Store>(
  () =>
    ({
      isConnected: true,
      loop: "",
      selected: null,
      display: {
        shading: "lit",
        wire: false,
        normals: false,
        numbers: false,
        uvSet: 0,
        colours: null,
      },
      pickDomain: "primitive",
      picked: null,
      pickingFor: null,
      hasSheet: false,
      dialog: null,
      notice: null,
    }) as Store,
);

export const { getState: get, setState: set } = useStore;

export function setDisplay(change: Partial<Display>): void {
  set({ display: { ...get().display, ...change } });
}

export function tell(text: string): void {
  set({ notice: { text, isError: false } });
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Refusal)) return "Kiln cannot be reached, so that was not done.";
  return error.message.replace(/; a node without "input".*/, ""); // That is advice for a text editor.
}

export function complain(error: unknown): void {
  if (error instanceof Refusal && error.isStale) return;
  if (!(error instanceof Refusal)) console.error(error);
  set({ notice: { text: messageOf(error), isError: true } });
}

// A step that is added goes after the picked elements' node, so a pick ends when another is selected.
useStore.subscribe(({ selected, picked, pickingFor }, before) => {
  if (selected !== before.selected && picked && !pickingFor && selected !== picked.node)
    set({ picked: null });
});
