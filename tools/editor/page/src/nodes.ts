// Finding one's way among a recipe's nodes, and what the page knows of those that are no steps.

import type { Picked, Recipe, RecipeNode, Step } from "./protocol";

const structure = { example: "", section: "Recipes" };

export const STRUCTURES: Step[] = [
  {
    ...structure,
    name: "repeat",
    summary: "A loop that feeds each result to the next round.",
    example: "repeat --count 3",
    inputs: 1,
    options: [
      {
        name: "count",
        type: "integer",
        help: "Rounds",
        form: "N",
        default: "",
        required: true,
        range: [0, 1e6],
        size: 1,
      },
    ],
  },
  {
    ...structure,
    name: "for-each",
    summary: "A loop that cooks each piece, and merges the results.",
    inputs: 1,
    options: [
      {
        name: "attribute",
        type: "text",
        help: "What makes a piece; connected parts if not given",
        form: "NAME",
        default: "",
      },
    ],
  },
  {
    ...structure,
    name: "input",
    summary: "A model that a host or a loop gives.",
    inputs: 0,
    options: [],
  },
];

export function stepOf(steps: Map<string, Step>, name: string): Step | undefined {
  return steps.get(name) ?? STRUCTURES.find((step) => step.name === name);
}

export function isLoop(node: RecipeNode): boolean {
  return node.step === "repeat" || node.step === "for-each";
}

export function pathIn(loop: string, name: string): string {
  return loop ? `${loop}/${name}` : name;
}

/** The path of the loop that a node is in, or "". A name may itself have a slash in it. */
export function loopOf(recipe: Recipe, path: string): string {
  return (
    recipe.nodes.findLast((node) => isLoop(node) && path.startsWith(`${node.path}/`))?.path ?? ""
  );
}

export function nameOf(recipe: Recipe, path: string): string {
  return path.slice(pathIn(loopOf(recipe, path), "").length);
}

/** A loop's first node is its input, which the file does not have. */
export function nodesIn(recipe: Recipe, loop: string): RecipeNode[] {
  const loops = { ...recipe, nodes: recipe.nodes.filter(isLoop) };
  const own = recipe.nodes.filter((node) => loopOf(loops, node.path) === loop);
  if (!loop) return own;
  const isOutput = !own.some((node) => node.isOutput);
  return [
    { path: `${loop}/input`, step: "input", inputs: [], options: {}, isBypassed: false, isOutput },
    ...own,
  ];
}

export function nodeAt(recipe: Recipe, path: string | null): RecipeNode | undefined {
  if (path === null) return undefined;
  return nodesIn(recipe, loopOf(recipe, path)).find((node) => node.path === path);
}

/** The node that a name means inside a loop: the innermost that has it. */
export function resolve(recipe: Recipe, loop: string, name: string): string {
  const path = pathIn(loop, name);
  const isHere = name === "input" || recipe.nodes.some((node) => node.path === path);
  return isHere || !loop ? path : resolve(recipe, loopOf(recipe, loop), name);
}

/** A pattern that selects just these, whatever kind of element a step works on. */
export function patternOf({ domain, numbers }: Picked): string {
  const runs: [number, number][] = [];
  for (const number of numbers.toSorted((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run?.[1] === number - 1) run[1] = number;
    else runs.push([number, number]);
  }
  return `${plural(domain)}:${runs.map(([a, b]) => (a === b ? a : `${a}-${b}`)).join(",")}`;
}

export function plural(domain: string): string {
  return domain === "vertex" ? "vertices" : domain === "detail" ? domain : `${domain}s`;
}

export function counted(count: number, thing: string): string {
  return `${count.toLocaleString("en")} ${count === 1 ? thing : plural(thing)}`;
}

export function duration(seconds: number): string {
  return seconds >= 1
    ? `${seconds.toFixed(1)} s`
    : `${(1000 * seconds).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
}

/** What the last cook said of a node, without the names that lead up to it. */
export function withoutPlace(message: string): string {
  return message.replace(/^(the recipe: )?((node '.*?'|iteration \d+|piece \d+): )*/, "");
}
