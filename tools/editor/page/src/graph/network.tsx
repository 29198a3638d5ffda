// The nodes of the recipe, or of one loop. They are laid out anew when their links change.

import {
  Background,
  type Connection,
  type Edge,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from "@xyflow/react";
import { Maximize, Plus } from "lucide-react";
import { type JSX, useEffect, useMemo, useRef } from "react";

import { enter, select, setInput, view } from "../actions";
import { isLoop, loopOf, nameOf, nodeAt, nodesIn, resolve, stepOf } from "../nodes";
import type { Recipe, Step } from "../protocol";
import { get, set, useStore } from "../store";
import { IconButton } from "../widgets";
import { Card, type CardData, type CardNode } from "./card";
import { layOut, type Links, NODE_SIZE } from "./layout";

const NODE_TYPES = { card: Card };
const FIT = { maxZoom: 1, padding: 0.04 };

// React Flow puts ids in CSS selectors, where a name with a quote in it would not stay text.
const idOf = encodeURIComponent;
const pathOf = decodeURIComponent;

interface Entry {
  path: string;
  inputs: string[];
  data: CardData;
}

function entriesOf(recipe: Recipe, loop: string, steps: Map<string, Step>): Entry[] {
  const sections = [...new Set([...steps.values()].map((step) => step.section))];
  const own = nodesIn(recipe, loop);
  const inputsOf = (names: string[]): string[] => names.map((name) => resolve(recipe, loop, name));
  const used = new Set(own.flatMap((node) => inputsOf(node.inputs)));
  const outer = recipe.nodes.filter((node) => used.has(node.path) && !own.includes(node));
  return [...own, ...outer].map((node) => {
    const step = stepOf(steps, node.step);
    const isOuter = outer.includes(node);
    const sockets = isOuter ? 0 : node.inputs.length + Number(step?.any_inputs ?? false);
    return {
      path: node.path,
      inputs: isOuter ? [] : inputsOf(node.inputs),
      data: {
        path: node.path,
        name: nameOf(recipe, node.path),
        step: node.step,
        hue: (75 + 137.5 * sections.indexOf(step?.section ?? "")) % 360,
        sockets,
        isLoop: isLoop(node),
        isBypassed: node.isBypassed,
        isOutput: node.isOutput && !isOuter,
        isOuter,
      },
    };
  });
}

function connect({ source, target, targetHandle }: Connection): void {
  const { recipe } = get();
  const node = nodeAt(recipe, pathOf(target));
  if (node) setInput(node, Number(targetHandle), nameOf(recipe, pathOf(source)));
}

function open(path: string): void {
  const node = nodeAt(get().recipe, path);
  if (node && isLoop(node)) enter(node);
  else view(path);
}

function Crumbs(): JSX.Element {
  const recipe = useStore((store) => store.recipe);
  const loops = [useStore((store) => store.loop)];
  while (loops[0]) loops.unshift(loopOf(recipe, loops[0]));
  return (
    <div className="crumbs">
      {loops.map((loop) => (
        <button key={loop} onClick={() => set({ loop, selected: null })}>
          {loop ? nameOf(recipe, loop) : "Nodes"}
        </button>
      ))}
    </div>
  );
}

function Flow(): JSX.Element {
  const recipe = useStore((store) => store.recipe);
  const loop = useStore((store) => store.loop);
  const selected = useStore((store) => store.selected);
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);

  // As text, these two stay the same while only values change, and nothing below is redone.
  const entriesText = useMemo(
    () => JSON.stringify(entriesOf(recipe, loop, get().steps)),
    [recipe, loop],
  );
  const entries = useMemo(() => JSON.parse(entriesText) as Entry[], [entriesText]);
  const linksText = JSON.stringify(entries.map(({ path, inputs }) => [path, inputs]));
  const places = useMemo(() => layOut(JSON.parse(linksText) as Links), [linksText]);

  const nodes = useMemo(
    () =>
      entries.map(({ path, data }): CardNode => ({
        id: idOf(path),
        type: "card",
        data,
        position: places.get(path)!,
        ...NODE_SIZE,
        measured: NODE_SIZE,
      })),
    [entries, places],
  );
  const edges = useMemo(
    () =>
      entries.flatMap(({ path, inputs }) =>
        inputs.map((source, place): Edge => ({
          id: `${place} ${idOf(path)}`,
          source: idOf(source),
          target: idOf(path),
          targetHandle: String(place),
        })),
      ),
    [entries],
  );

  const isEmpty = nodes.length === 0;
  useEffect(() => {
    // A network that would be too small to read opens at its output.
    const all = flow.getNodes();
    const { width, height } = flow.getNodesBounds(all);
    const box = frame.current!.getBoundingClientRect();
    const output = all.find((node) => node.data.isOutput)?.position;
    if (!output || Math.min(box.width / width, box.height / height) > 0.45)
      return void flow.fitView(FIT);
    const zoom = 0.8;
    const x = box.width / 2 - zoom * (output.x + NODE_SIZE.width / 2);
    void flow.setViewport({ x, y: box.height - 80 - zoom * output.y, zoom });
  }, [flow, loop, isEmpty]);
  useEffect(() => {
    const place = selected === null ? undefined : places.get(selected);
    const box = frame.current?.getBoundingClientRect();
    if (!place || !box) return;
    const low = flow.flowToScreenPosition(place);
    const high = flow.flowToScreenPosition({
      x: place.x + NODE_SIZE.width,
      y: place.y + NODE_SIZE.height,
    });
    // It moves only as far as brings the node into view.
    const shift = (before: number, after: number): number =>
      before < 0 ? 12 - before : after < 0 ? after - 12 : 0;
    const [right, down] = [
      shift(low.x - box.left, box.right - high.x),
      shift(low.y - box.top, box.bottom - high.y),
    ];
    const { x, y, zoom } = flow.getViewport();
    if (right || down)
      void flow.setViewport({ x: x + right, y: y + down, zoom }, { duration: 150 });
  }, [flow, selected, places]);

  return (
    <section className="network" aria-label="Nodes">
      <nav>
        <Crumbs />
        <IconButton icon={Maximize} label="Show all nodes" onClick={() => flow.fitView(FIT)} />
        <button onClick={() => set({ dialog: "add" })} title="Add a step (A)">
          <Plus size={14} /> Add
        </button>
      </nav>
      <div ref={frame}>
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          minZoom={0.05}
          maxZoom={1.5}
          nodesDraggable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          deleteKeyCode={null}
          zoomOnDoubleClick={false}
          disableKeyboardA11y
          onConnect={connect}
          onNodeClick={(_, node) =>
            node.data.isOuter ? select(node.data.path) : set({ selected: node.data.path })
          }
          onNodeDoubleClick={(_, node) => open(node.data.path)}
          onPaneClick={() => set({ selected: null })}
        >
          <Background gap={20} color="#35322f" />
        </ReactFlow>
        {isEmpty && (
          <p className="empty">
            Press <kbd>A</kbd> to add a shape.
          </p>
        )}
      </div>
    </section>
  );
}

export function Network(): JSX.Element {
  return (
    <ReactFlowProvider>
      <Flow />
    </ReactFlowProvider>
  );
}
