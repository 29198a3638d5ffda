// What buttons and keys do to the recipe.

import { act } from "./connection";
import { isLoop, loopOf, nameOf, nodeAt, nodesIn, pathIn, patternOf, resolve } from "./nodes";
import { type Option, type RecipeNode, type Step, type Value } from "./protocol";
import { get, set, tell } from "./store";
import { parseRows } from "./values";

export function selectedNode(): RecipeNode | undefined {
  return nodeAt(get().recipe, get().selected);
}

export function select(path: string): void {
  set({ selected: path, loop: loopOf(get().recipe, path) });
}

function outputOf(loop: string): RecipeNode | undefined {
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
  const heir = node.inputs[0] === undefined ? null : resolve(recipe, loop, node.inputs[0]);
  if ((await act({ kind: "remove", node: node.path })) && heir !== null) set({ selected: heir });
}

export async function rename(node: RecipeNode, name: string): Promise<void> {
  const { recipe, viewed } = get();
  const path = pathIn(loopOf(recipe, node.path), name);
  const view = viewed === node.path ? path : viewed;
  if (await act({ kind: "rename", node: node.path, name, view })) select(path);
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

/** An option that must be given starts with its value in the step's example. */
function firstValue(step: Step, option: Option): Value {
  const words = (step.example.match(/'[^']*'|\S+/g) ?? []).map((word) =>
    word.replace(/^'|'$/g, ""),
  );
  const own = words.slice(words.indexOf(step.name));
  const text = own[option.positional ? 1 : own.indexOf(`--${option.name}`) + 1] ?? "";
  if (option.type === "path") return text.split("/").at(-1) ?? "";
  return option.size === undefined
    ? text
    : option.list
      ? parseRows(text.replaceAll(" ", "\n"))
      : Number(text);
}

/** It goes after the selected node, or else after the output, and works on any picked elements. */
export async function addNode(step: Step): Promise<void> {
  const { recipe, loop, picked } = get();
  const after =
    (picked && step.inputs > 0 && nodeAt(recipe, picked.node)) ||
    (selectedNode() ?? outputOf(loop));
  const home = after ? loopOf(recipe, after.path) : loop;
  const taken = new Set(["input", ...recipe.nodes.map((node) => nameOf(recipe, node.path))]);
  let name = step.name;
  for (let number = 2; taken.has(name); ++number) name = `${step.name}-${number}`;

  const options: Record<string, Value> = {};
  for (const option of step.options) {
    if (option.name === "group" && picked && picked.node === after?.path)
      options.group = patternOf(picked);
    else if (option.required) options[option.name] = firstValue(step, option);
    else if (option.name === "code") options.code = [""];
  }
  // Two inputs start as the two nodes that nothing uses yet, if there are such.
  const earlier = after ? nameOf(recipe, after.path) : "";
  const siblings = nodesIn(recipe, home);
  const used = new Set(siblings.flatMap((node) => node.inputs));
  const spare = siblings
    .map((node) => nameOf(recipe, node.path))
    .findLast((each) => each !== earlier && !used.has(each));
  const isLoose = after !== undefined && !after.isOutput && !used.has(earlier);
  const pair = spare && isLoose ? [spare, earlier] : [earlier, spare ?? earlier];
  const inputs = step.inputs > 1 ? [...pair, ...Array<string>(step.inputs - 2).fill(earlier)] : [];

  const path = pathIn(home, name);
  // What does not lead to the output would not be seen there.
  const reachesOutput = step.inputs > 0 && !isLoose && !get().viewed;
  const view = !after || reachesOutput ? "" : path;
  if (
    !(await act({
      kind: "add",
      node: path,
      step: step.name,
      inputs,
      options,
      after: after?.path,
      view,
    }))
  )
    return;
  if (isLoose && step.inputs > 1 && nodeAt(recipe, pathIn(home, spare ?? ""))?.isOutput)
    await act({ kind: "set-output", node: path, view: "" });
  set({ picked: null });
  select(path);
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
  if (await act({ kind: "save" })) tell(`Saved ${get().file.name}`);
}

/** For when the server cannot save it. */
export function download(): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([get().file.text], { type: "application/json" }));
  link.download = get().file.name;
  link.click();
}
