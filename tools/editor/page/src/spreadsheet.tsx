// Only the rows in view exist. The scroll bar stands for all of them, however many there are.

import { type JSX, type KeyboardEvent, useEffect, useRef, useState } from "react";

import { plural } from "./nodes";
import type { Domain } from "./protocol";
import { shortened, useRows } from "./rows";
import { set, useStore } from "./store";
import { Tabs } from "./widgets";
import { pick } from "./viewport/picking";

const ROW_HEIGHT = 22;
const TALLEST = 8_000_000; // Browsers limit an element's height, so past this a pixel is more rows.
const DOMAINS: Domain[] = ["point", "vertex", "primitive", "detail"];

export function Spreadsheet(): JSX.Element {
  const counts = useStore((store) => store.cook.model.counts);
  const picked = useStore((store) => store.picked);
  const [domain, setDomain] = useState<Domain>("point");
  const [{ top, height }, setWindow] = useState({ top: 0, height: 0 });
  const scroller = useRef<HTMLDivElement>(null);

  const total = counts[domain];
  const shown = Math.max(Math.floor(height / ROW_HEIGHT) - 1, 1);
  const spare = Math.max(total - shown, 0);
  const travel = Math.min(spare * ROW_HEIGHT, TALLEST);
  const first = travel > 0 ? Math.min(Math.round((top / travel) * spare), spare) : 0;
  const { headings, cells } = useRows(domain, first, shown);
  const chosen = new Set(picked?.domain === domain ? picked.numbers : []);

  function measure(): void {
    const own = scroller.current;
    if (own) setWindow({ top: own.scrollTop, height: own.clientHeight });
  }
  function startAt(row: number): void {
    if (spare > 0) scroller.current?.scrollTo({ top: (row / spare) * travel });
  }
  function onKeyDown(event: KeyboardEvent): void {
    const row = { Home: 0, End: spare, PageUp: first - shown, PageDown: first + shown }[event.key];
    if (row === undefined) return;
    event.preventDefault();
    startAt(row);
  }
  useEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(scroller.current!);
    return () => observer.disconnect();
  }, []);

  return (
    <section className="sheet" aria-label="Spreadsheet">
      <nav>
        <Tabs
          label="Domain"
          choices={DOMAINS.map((each) => [
            each,
            each === "detail" ? each : `${plural(each)} ${counts[each].toLocaleString("en")}`,
          ])}
          chosen={domain}
          choose={setDomain}
        />
        <input
          type="text"
          inputMode="numeric"
          placeholder="Go to"
          aria-label="Go to row"
          onChange={(event) => startAt((+event.target.value || 0) - Math.floor(shown / 2))}
        />
      </nav>
      <div
        className="rows"
        ref={scroller}
        onScroll={measure}
        onKeyDown={onKeyDown}
        tabIndex={0}
        aria-label="Rows"
      >
        <div style={{ height: height + travel }}>
          <table>
            <thead>
              <tr>
                {headings.map((heading, i) => (
                  <th key={i}>{heading}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {cells.map((row, i) => (
                <tr
                  key={i}
                  aria-selected={chosen.has(Number(row[0]))}
                  onClick={(event) =>
                    domain === "detail"
                      ? set({ picked: null })
                      : pick(
                          { domain, numbers: [Number(row[0])] },
                          event.shiftKey ? "toggle" : "replace",
                        )
                  }
                >
                  {row.map((cell, k) => (
                    <td key={k} title={cell}>
                      {shortened(cell)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </div>
    </section>
  );
}
