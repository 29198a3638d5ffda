import { Handle, type Node, type NodeProps, Position, useUpdateNodeInternals } from "@xyflow/react";
import { Eye, Flag, Repeat, TriangleAlert } from "lucide-react";
import { type CSSProperties, type JSX, memo, useEffect } from "react";

import { shownPath, view } from "../actions";
import { duration } from "../nodes";
import { useStore } from "../store";

export interface CardData extends Record<string, unknown> {
  path: string;
  name: string;
  step: string;
  hue: number;
  sockets: number;
  isLoop: boolean;
  isBypassed: boolean;
  isOutput: boolean;
  /** It is outside the loop, and is here because a node inside uses it. */
  isOuter: boolean;
}

export type CardNode = Node<CardData, "card">;

/** Whether a failure was at a node, or inside it. */
export function isAt(failed: string | undefined, path: string): boolean {
  return failed !== undefined && `${failed}/`.startsWith(`${path}/`);
}

export const Card = memo(function Card({ id, data }: NodeProps<CardNode>): JSX.Element {
  const { path } = data;
  const failure = useStore(({ cook }) =>
    isAt(cook.failure?.node, path) ? cook.failure?.message : undefined,
  );
  const warning = useStore(({ cook }) =>
    cook.warnings.find((each) => each.includes(`node '${data.name}': `)),
  );
  const seconds = useStore(({ cook }) =>
    Object.hasOwn(cook.secondsByNode, path) ? cook.secondsByNode[path] : undefined,
  );
  const isFresh = useStore(({ cook }) => cook.cooked.includes(path));
  const isShown = useStore(() => shownPath() === path);
  const isSelected = useStore((store) => store.selected === path);
  const update = useUpdateNodeInternals();
  useEffect(() => update(id), [update, id, data.sockets]);

  const states = {
    failed: failure,
    selected: isSelected,
    bypassed: data.isBypassed,
    outer: data.isOuter,
  };
  const classes = Object.entries(states).flatMap(([name, holds]) => (holds ? name : []));
  return (
    <div
      className={["card", ...classes].join(" ")}
      style={{ "--hue": data.hue } as CSSProperties}
      title={failure ?? warning}
    >
      {Array.from({ length: data.sockets }, (_, place) => (
        <Handle
          key={place}
          id={String(place)}
          type="target"
          position={Position.Top}
          style={{ left: `${(100 * (place + 1)) / (data.sockets + 1)}%` }}
        />
      ))}
      <div className="names">
        <b>{data.name}</b>
        <small>
          {data.isLoop && <Repeat size={10} />}
          <span>{data.step}</span>
          {seconds !== undefined && (
            <time className={isFresh ? "fresh" : ""}>{duration(seconds)}</time>
          )}
        </small>
      </div>
      {(failure ?? warning) && (
        <TriangleAlert size={14} className="alert" aria-label={failure ? "Failed" : "Warning"} />
      )}
      {data.isOutput && <Flag size={12} aria-label="Output" />}
      <button
        className="icon nodrag"
        tabIndex={-1}
        aria-label={`View ${data.name}`}
        aria-pressed={isShown}
        title="View (V)"
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => view(path)}
      >
        <Eye size={14} />
      </button>
      <Handle type="source" position={Position.Bottom} />
    </div>
  );
});
