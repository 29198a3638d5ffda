// What buttons and keys do to the recipe.

import { act } from "./connection";
import { isLoop, loopOf, nameOf, nodeAt, nodesIn, pathIn, patternOf, resolve } from "./nodes";
import { type Option, type RecipeNode } from "./protocol";
import { refused } from "./panel/fields";
import { get, set, tell } from "./store";

export function selectedNode(): RecipeNode | undefined {
  return nodeAt(get().recipe, get().selected);
}

export function select(path: string): void {
  set({ selected: path, loop: loopOf(get().recipe, path) });
}

export function outputOf(loop: string): RecipeNode | undefined {
  return nodesIn(get().recipe, loop).find((node) => node.isOutput);
}

/** The path of the node on show. */
export function shownPath(): string {
  return get().viewed || (outputOf("")?.path ?? "");
}

/** Viewing the node that is on show goes back to the output. */
export function view(path: string): void {
  void act({
    kind: "view",
    view: path === get().viewed || path === outputOf("")?.path ? "" : path,
  });
}

export function bypass(node: RecipeNode): void {
  void act({ kind: "bypass", node: node.path, isBypassed: !node.isBypassed });
}

export async function remove(node: RecipeNode): Promise<void> {
  const { recipe, loop } = get();
  const user = nodesIn(recipe, loop).find((each) =>
    each.inputs.includes(nameOf(recipe, node.path)),
  );
  if (user && node.inputs.length === 0)
    return set({
      notice: {
        text: `${user.path} uses this node. Give that another input first.`,
        isError: true,
      },
    });
  const heir = node.inputs[0] === undefined ? null : resolve(recipe, loop, node.inputs[0]);
  if ((await act({ kind: "remove", node: node.path })) && heir !== null) set({ selected: heir });
}

export async function rename(node: RecipeNode, name: string): Promise<void> {
  const { recipe, viewed } = get();
  const path = pathIn(loopOf(recipe, node.path), name);
  const view = `${viewed}/`.startsWith(`${node.path}/`)
    ? path + viewed.slice(node.path.length)
    : viewed;
  const isDone = await act({ kind: "rename", node: node.path, name, view });
  if (isDone && get().selected === null) select(path); // Unless another was selected meanwhile.
}

export function setInput(node: RecipeNode, place: number, name: string | null): void {
  const inputs =
    name === null ? node.inputs.toSpliced(place, 1) : node.inputs.toSpliced(place, 1, name);
  void act({ kind: "rewire", node: node.path, inputs });
}

export function enter(node: RecipeNode): void {
  if (isLoop(node)) set({ loop: node.path, selected: outputOf(node.path)?.path ?? null });
}

export function leave(): void {
  if (get().loop) select(get().loop);
}

/** Moves the selection to an input, to a user, or along the file's order. */
export function walk(way: "up" | "down" | -1 | 1): void {
  const { recipe, loop } = get();
  const nodes = nodesIn(recipe, loop);
  const node = selectedNode();
  const inputsOf = (user: RecipeNode): string[] =>
    user.inputs.map((name) => resolve(recipe, loop, name));
  let next = outputOf(loop);
  if (node && way === "up") next = nodes.find((each) => each.path === inputsOf(node)[0]);
  else if (node && way === "down") next = nodes.find((each) => inputsOf(each).includes(node.path));
  else if (node) next = nodes[nodes.findIndex((each) => each.path === node.path) + Number(way)];
  if (next) set({ selected: next.path });
}

/** Shows the node's input, since it is that whose elements an option names. */
export function beginPicking(node: RecipeNode, option: Option): void {
  const { recipe, viewed } = get();
  const input = node.step === "merge" ? node.inputs[1] : node.inputs[0];
  if (input === undefined) return;
  set({
    pickingFor: { node: node.path, option: option.name, viewed },
    pickDomain: /^points/i.test(option.help) ? "point" : "primitive",
  });
  void act({ kind: "view", view: resolve(recipe, loopOf(recipe, node.path), input) });
}

export function endPicking(uses: boolean): void {
  const { pickingFor, picked } = get();
  set({ pickingFor: null, picked: null });
  if (!pickingFor) return;
  const { node, option, viewed: view } = pickingFor;
  void act(
    uses && picked
      ? { kind: "set-option", node, option, value: patternOf(picked), view }
      : { kind: "view", view },
  );
}

export async function save(): Promise<void> {
  if (!(await act({ kind: "save" }))) return;
  tell(
    `Saved ${get().file.name}${refused.size > 0 ? ", but not the value that is marked in red" : ""}`,
  );
}

/** For when the server cannot save it. */
export function download(): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([get().file.text], { type: "application/json" }));
  link.download = get().file.name;
  link.click();
}
