// Adding a node: where it goes, what it is called, and what it starts with.

import { outputOf, select, selectedNode } from "./actions";
import { act } from "./connection";
import { loopOf, nameOf, nodeAt, nodesIn, pathIn, patternOf } from "./nodes";
import type { Option, Recipe, RecipeNode, Step, Value } from "./protocol";
import { get, set } from "./store";
import { parseRows } from "./values";

/** The node whose elements are picked, or else the selected one, or else the output. */
export function nodeBefore(): RecipeNode | undefined {
  const { recipe, loop, picked } = get();
  return nodeAt(recipe, picked?.node ?? null) ?? selectedNode() ?? outputOf(loop);
}

function freeName(recipe: Recipe, wanted: string): string {
  const taken = new Set(["input", ...recipe.nodes.map((node) => nameOf(recipe, node.path))]);
  let name = wanted;
  for (let number = 2; taken.has(name); ++number) name = `${wanted}-${number}`;
  return name;
}

/** An option that must be given starts with its value in the step's example. */
function valueInExample(step: Step, option: Option): Value {
  const words = (step.example.match(/'[^']*'|\S+/g) ?? []).map((word) =>
    word.replace(/^'|'$/g, ""),
  );
  const own = words.slice(words.indexOf(step.name));
  const text = own[option.positional ? 1 : own.indexOf(`--${option.name}`) + 1] ?? "";
  if (option.type === "path") return text.split("/").at(-1) ?? "";
  if (option.size === undefined) return text;
  return option.list ? parseRows(text.replaceAll(" ", "\n")) : Number(text);
}

function firstOptions(step: Step): Record<string, Value> {
  const { picked } = get();
  const options: Record<string, Value> = {};
  for (const option of step.options) {
    if (option.name === "group" && picked) options.group = patternOf(picked);
    else if (option.required) options[option.name] = valueInExample(step, option);
    else if (option.name === "code") options.code = "";
  }
  return options;
}

/** The last node beside this one that nothing uses, and that is not made from it. */
function spareBeside(recipe: Recipe, node: RecipeNode, used: Set<string>): RecipeNode | undefined {
  const siblings = nodesIn(recipe, loopOf(recipe, node.path));
  const madeFromIt = new Set([nameOf(recipe, node.path)]);
  for (const name of madeFromIt) {
    // A loop may use it from inside.
    for (const user of recipe.nodes.filter((each) => each.inputs.includes(name))) {
      for (let path = user.path; path; path = loopOf(recipe, path))
        madeFromIt.add(nameOf(recipe, path));
    }
  }
  return siblings.findLast(
    (each) => ![used, madeFromIt].some((names) => names.has(nameOf(recipe, each.path))),
  );
}

export async function addNode(step: Step): Promise<void> {
  const { recipe, viewed } = get();
  const before = nodeBefore();
  const path = pathIn(before ? loopOf(recipe, before.path) : "", freeName(recipe, step.name));
  const added = { kind: "add", node: path, step: step.name, options: firstOptions(step) } as const;
  if (!before) {
    if (await act({ ...added, inputs: [] })) select(path);
    return;
  }

  // A branch that leads nowhere yet is most likely a tool for the main one, and so goes second.
  const used = new Set(recipe.nodes.flatMap((node) => node.inputs));
  const isLoose = !before.isOutput && !used.has(nameOf(recipe, before.path));
  const other = step.inputs > 1 ? (spareBeside(recipe, before, used) ?? before) : undefined;
  const pair = other ? (isLoose ? [other, before] : [before, other]) : [];
  const inputs = [...pair, ...Array<RecipeNode>(Math.max(step.inputs - 2, 0)).fill(before)];

  // What does not lead to the output would not be seen there, so it is viewed itself.
  const view = step.inputs > 0 && !isLoose && !viewed ? "" : path;
  const names = inputs.map((node) => nameOf(recipe, node.path));
  if (!(await act({ ...added, inputs: names, after: before.path, view }))) return;
  if (isLoose && other?.isOutput) await act({ kind: "set-output", node: path, view: "" });
  set({ picked: null });
  select(path);
}
