// The stage, its toolbar, and what is written over it.

import { Focus, Grid3x3, Hash, MoveUpRight, Table2 } from "lucide-react";
import { type JSX, type PointerEvent, useEffect, useRef, useState } from "react";

import { endPicking, select, view } from "../actions";
import { counted, nodeAt, plural, withoutPlace } from "../nodes";
import type { Domain, Picked, Pixel, Source } from "../protocol";
import { shortened, useRows } from "../rows";
import { get, set, setDisplay, type Shading, useStore } from "../store";
import { IconButton, Tabs } from "../widgets";
import { followStore, useShown } from "./follow";
import { pickAt } from "./picking";
import { stage } from "./stage";

const SHADINGS: [Shading, string][] = [
  ["lit", "Lit"],
  ["unlit", "Unlit"],
  ["checker", "Checker"],
  ["layout", "UV"],
];
const DOMAINS: Domain[] = ["point", "vertex", "primitive"];

function ColourChoice(): JSX.Element {
  const sources = useStore((store) => store.cook.model.sources);
  const chosen = useStore((store) => store.display.colours);
  const keyOf = (source: Source | null): string => (source ? JSON.stringify(source) : "");
  const all =
    chosen && !sources.some((each) => keyOf(each) === keyOf(chosen))
      ? [...sources, chosen]
      : sources;
  return (
    <select
      aria-label="Colour by"
      title="Colour by"
      value={keyOf(chosen)}
      onChange={(event) =>
        setDisplay({ colours: all.find((each) => keyOf(each) === event.target.value) ?? null })
      }
    >
      <option value="">Materials</option>
      {DOMAINS.map((domain) => (
        <optgroup key={domain} label={plural(domain)}>
          {all
            .filter((each) => each.domain === domain)
            .map((each) => (
              <option key={keyOf(each)} value={keyOf(each)}>
                {each.isGroup ? `group ${each.name}` : each.name}
              </option>
            ))}
        </optgroup>
      ))}
    </select>
  );
}

function Toolbar(): JSX.Element {
  const { shading, wire, normals, numbers, uvSet } = useStore((store) => store.display);
  const pickDomain = useStore((store) => store.pickDomain);
  const hasSheet = useStore((store) => store.hasSheet);
  const uvSets = useShown((shown) => shown.uvSets);
  return (
    <nav>
      <Tabs
        label="Shading"
        choices={SHADINGS}
        chosen={shading}
        choose={(chosen) => setDisplay({ shading: chosen })}
      />
      {shading === "checker" || shading === "layout" ? (
        <select
          aria-label="UV set"
          value={uvSet}
          onChange={(event) => setDisplay({ uvSet: +event.target.value })}
        >
          {[...new Set([...uvSets, uvSet])].map((each) => (
            <option
              key={each}
              value={each}
            >{`uv${each ? each + 1 : ""}${uvSets.includes(each) ? "" : " (none)"}`}</option>
          ))}
        </select>
      ) : (
        <ColourChoice />
      )}
      <IconButton
        icon={Grid3x3}
        label="Wire"
        hint="W"
        isOn={wire}
        onClick={() => setDisplay({ wire: !wire })}
      />
      <IconButton
        icon={MoveUpRight}
        label="Normals"
        hint="N"
        isOn={normals}
        onClick={() => setDisplay({ normals: !normals })}
      />
      <IconButton
        icon={Hash}
        label="Point numbers"
        hint="P"
        isOn={numbers}
        onClick={() => setDisplay({ numbers: !numbers })}
      />
      <IconButton icon={Focus} label="Frame" hint="F" onClick={() => stage.frame()} />
      <span className="gap" />
      <select
        aria-label="Pick"
        value={pickDomain}
        onChange={(event) => set({ pickDomain: event.target.value as Domain })}
      >
        {DOMAINS.map((each) => (
          <option key={each} value={each}>{`Pick ${plural(each)}`}</option>
        ))}
      </select>
      <IconButton
        icon={Table2}
        label="Spreadsheet"
        hint="S"
        isOn={hasSheet}
        onClick={() => set({ hasSheet: !hasSheet })}
      />
    </nav>
  );
}

/** The attributes of the element that was picked last. */
function Element({ picked }: { picked: Picked }): JSX.Element {
  const number = picked.numbers.at(-1) ?? 0;
  const { headings, cells } = useRows(picked.domain, number, 1);
  return (
    <div className="element" role="status" aria-label="Picked element">
      <h2>
        {`${picked.domain} ${number}`}
        {picked.numbers.length > 1 && (
          <small>{`of ${picked.numbers.length.toLocaleString("en")} picked`}</small>
        )}
      </h2>
      <dl>
        {cells[0]
          ?.slice(1)
          .flatMap((cell, i) => [
            <dt key={i}>{headings[i + 1]}</dt>,
            <dd key={-i - 1}>{shortened(cell)}</dd>,
          ])}
      </dl>
    </div>
  );
}

function Failure(): JSX.Element | null {
  const failure = useStore((store) => store.cook.failure);
  const recipe = useStore((store) => store.recipe);
  if (!failure) return null;
  // It may be in another recipe, which one of these nodes cooks.
  const node =
    nodeAt(recipe, failure.node) ??
    recipe.nodes.findLast((each) => failure.node.startsWith(`${each.path}/`));
  return (
    <div className="failure" role="alert">
      {node && <button onClick={() => select(node.path)}>{node.path}</button>}
      <pre>{withoutPlace(failure.message)}</pre>
    </div>
  );
}

function Captions(): JSX.Element {
  const { model, warnings } = useStore((store) => store.cook);
  const viewed = useStore((store) => store.viewed);
  const picked = useStore((store) => store.picked);
  const pickingFor = useStore((store) => store.pickingFor);
  const { legend, serial } = useShown();
  const counts = [
    counted(model.counts.point, "point"),
    counted(model.counts.primitive, "primitive"),
    counted(model.triangles, "triangle"),
  ];
  if (model.placements > 0) counts.push(counted(model.placements, "instance"));
  return (
    <div className="captions">
      {pickingFor ? (
        <p className="chip">
          {`Pick the ${pickingFor.option} of ${pickingFor.node}. Shift adds, and Ctrl drags a box.`}
          <button
            className="primary"
            disabled={!picked}
            onClick={() => endPicking(true)}
          >{`Use ${picked?.numbers.length ?? 0}`}</button>
          <button onClick={() => endPicking(false)}>Cancel</button>
        </p>
      ) : (
        viewed && (
          <p className="chip">
            {`Viewing ${viewed}`}
            <button onClick={() => view(viewed)}>Back to the output</button>
          </p>
        )
      )}
      {picked && <Element picked={picked} />}
      <span className="gap" />
      {legend && (
        <p className="legend">
          {+legend[0].toPrecision(4)} <i /> {+legend[1].toPrecision(4)}
        </p>
      )}
      <Failure />
      <p className="counts" data-shown={serial}>
        {counts.join(" · ")}
        {warnings.length > 0 && (
          <span title={warnings.join("\n")}>{` · ${counted(warnings.length, "warning")}`}</span>
        )}
      </p>
    </div>
  );
}

export function Viewport(): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const pressed = useRef<Pixel | null>(null);
  const [box, setBox] = useState<[Pixel, Pixel] | null>(null);
  const [hasWebGl, setHasWebGl] = useState(true);
  useEffect(() => {
    try {
      stage.mount(parent.current!);
    } catch {
      setHasWebGl(false);
    }
    followStore();
  }, []);

  function cursorOf(event: PointerEvent): Pixel {
    const { left, top } = event.currentTarget.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }
  function press(event: PointerEvent): void {
    pressed.current = event.button === 0 ? cursorOf(event) : null;
    if (!pressed.current || !(event.ctrlKey || event.metaKey) || get().display.shading === "layout")
      return;
    event.stopPropagation(); // The camera is not to hear of it.
    event.currentTarget.setPointerCapture(event.pointerId);
    setBox([pressed.current, pressed.current]);
  }
  function release(event: PointerEvent): void {
    const [from, at] = [pressed.current, cursorOf(event)];
    if (from && Math.hypot(at[0] - from[0], at[1] - from[1]) < 4)
      pickAt(at, event.shiftKey || box ? "toggle" : "replace");
    else if (from && box) pickAt(at, "add", from);
    pressed.current = null;
    setBox(null);
  }

  const [[x0, y0], [x1, y1]] = box ?? [
    [0, 0],
    [0, 0],
  ];
  return (
    <section className="viewport" aria-label="Viewport">
      <Toolbar />
      <div>
        <div
          className="stage"
          ref={parent}
          tabIndex={0}
          role="img"
          aria-label="The model"
          onPointerDownCapture={press}
          onPointerMove={(event) => box && setBox([box[0], cursorOf(event)])}
          onPointerUp={release}
          onKeyDown={({ key, ctrlKey }) =>
            !ctrlKey && "+=-".includes(key) && stage.zoom(key === "-" ? 1.2 : 1 / 1.2)
          }
        />
        {box && (
          <i
            className="box"
            style={{
              left: Math.min(x0, x1),
              top: Math.min(y0, y1),
              width: Math.abs(x1 - x0),
              height: Math.abs(y1 - y0),
            }}
          />
        )}
        {!hasWebGl && (
          <p className="empty">The viewport needs WebGL 2, which this browser has turned off.</p>
        )}
        <Captions />
      </div>
    </section>
  );
}
