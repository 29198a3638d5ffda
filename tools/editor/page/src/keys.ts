// The keyboard. This one table handles the keys and lists them for the user.

import * as actions from "./actions";
import { act } from "./connection";
import { hasUnsentText } from "./panel/fields";
import type { RecipeNode } from "./protocol";
import { get, set, setDisplay, type Shading } from "./store";
import { stage } from "./viewport/stage";

interface Command {
  /** As in "Ctrl+Shift+z". Ctrl stands for a Mac's Command key too. */
  keys: string[];
  does: string;
  run: (key: string) => unknown;
}

function onNode(action: (node: RecipeNode) => unknown): () => void {
  return () => {
    const node = actions.selectedNode();
    if (node) action(node);
  };
}

function focus(selector: string): void {
  const field = document.querySelector<HTMLElement>(selector);
  field?.focus();
  if (field instanceof HTMLInputElement) field.select();
}

function toggle(overlay: "wire" | "normals" | "numbers"): () => void {
  return () => setDisplay({ [overlay]: !get().display[overlay] });
}

function open(): void {
  const node = actions.selectedNode();
  if (get().pickingFor) actions.endPicking(true);
  else if (node?.step === "repeat" || node?.step === "for-each") actions.enter(node);
  else focus(".options :is(input, select, textarea, .cm-content)");
}

function back(): void {
  if (get().pickingFor || get().picked) actions.endPicking(false);
  else if (get().loop) actions.leave();
  else set({ selected: null, notice: null });
}

const SHADINGS: Shading[] = ["lit", "unlit", "checker", "layout"];
const WAYS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: -1, ArrowRight: 1 } as const;

export const COMMANDS: Record<string, Command[]> = {
  Recipe: [
    { keys: ["Ctrl+s"], does: "Save", run: actions.save },
    { keys: ["Ctrl+e"], does: "Export the model", run: () => set({ dialog: "export" }) },
    { keys: ["Ctrl+z"], does: "Undo", run: () => act({ kind: "undo" }) },
    { keys: ["Ctrl+Shift+z", "Ctrl+y"], does: "Redo", run: () => act({ kind: "redo" }) },
    { keys: ["r"], does: "Go to the recipe's parameters", run: () => focus(".parameters input") },
    { keys: ["?"], does: "List these keys", run: () => set({ dialog: "keys" }) },
  ],
  Nodes: [
    {
      keys: ["a", "Ctrl+k"],
      does: "Add a step after the selected node",
      run: () => set({ dialog: "add" }),
    },
    { keys: ["/"], does: "Find one by its name", run: () => set({ dialog: "find" }) },
    {
      keys: Object.keys(WAYS),
      does: "Select another",
      run: (key) => actions.walk(WAYS[key as keyof typeof WAYS]),
    },
    { keys: ["Enter"], does: "Go to its options, or into its loop", run: open },
    { keys: ["Escape"], does: "Leave a field, a pick or a loop", run: back },
    { keys: ["v"], does: "View its result", run: onNode((node) => actions.view(node.path)) },
    { keys: ["b"], does: "Bypass it", run: onNode(actions.bypass) },
    {
      keys: ["o"],
      does: "Make it the output",
      run: onNode((node) => act({ kind: "set-output", node: node.path })),
    },
    { keys: ["F2"], does: "Rename it", run: () => focus("input.name") },
    { keys: ["Delete", "Backspace"], does: "Delete it", run: onNode(actions.remove) },
  ],
  View: [
    { keys: ["f"], does: "Frame the model", run: () => stage.frame() },
    {
      keys: ["1", "2", "3", "4"],
      does: "Lit, unlit, UV checker, UV layout",
      run: (key) => setDisplay({ shading: SHADINGS[Number(key) - 1] }),
    },
    { keys: ["w"], does: "Wire", run: toggle("wire") },
    { keys: ["n"], does: "Normals", run: toggle("normals") },
    { keys: ["p"], does: "Point numbers", run: toggle("numbers") },
    { keys: ["s"], does: "Spreadsheet", run: () => set({ hasSheet: !get().hasSheet }) },
    {
      keys: ["c"],
      does: "Go to the viewport: arrows pan, Shift+arrows orbit, + and - zoom",
      run: () => focus(".stage"),
    },
  ],
};

function keyOf(event: KeyboardEvent): string {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  return event.ctrlKey || event.metaKey ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${key}` : key;
}

export function onKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.altKey || get().dialog) return;
  const key = keyOf(event);
  const target = event.target instanceof HTMLElement ? event.target : document.body;
  const isTyping = target.closest("input[type=text], textarea, select, .cm-editor") !== null;
  const isOnControl = target.closest("button, input, .stage, .rows, [role=separator]") !== null;

  if (key === "Escape" && (isTyping || isOnControl) && !get().pickingFor) return target.blur();
  // Leaving a field sends what was typed in it, ahead of the command.
  const hasOwnUndo = hasUnsentText() || target.closest(".cm-editor") !== null;
  if (
    isTyping &&
    !(key.match(/^Ctrl\+[sek]$/) || (key.match(/^Ctrl\+(Shift\+)?[zy]$/) && !hasOwnUndo))
  )
    return;
  const ownsKey =
    key.startsWith("Arrow") ||
    (key === "Enter" && target.matches("button")) ||
    (/^(Delete|Backspace)$/.test(key) && target.matches("input"));
  if (isOnControl && ownsKey) return;
  const command = Object.values(COMMANDS)
    .flat()
    .find((each) => each.keys.includes(key));
  if (!command) return;
  event.preventDefault();
  if (isTyping) {
    target.blur();
    target.focus();
  }
  command.run(key);
}
