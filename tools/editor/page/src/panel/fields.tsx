// The controls from which both panels are made. Each shows the recipe's value unless it is being
// changed, and keeps what was typed if the recipe refuses it.

import { SquareFunction } from "lucide-react";
import {
  type CSSProperties,
  type JSX,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useRef,
  useState,
} from "react";

import { withoutPlace } from "../nodes";
import type { Option, Range, Value } from "../protocol";
import { messageOf } from "../store";
import { colourOf, hexOf, parseList, parseOne, rounded, sliderFor, spell } from "../values";
import { IconButton } from "../widgets";

/** Gives whether the recipe took the value. Null is the default. */
export type Commit = (value: Value | null, merge?: string) => Promise<boolean>;

/** The fields that have text which the recipe does not. */
export const unsent = new Set<object>();

/** The rows that are showing why their value was refused. */
export const refused = new Set<object>();

export function hasUnsentText(): boolean {
  return unsent.size > 0;
}

/** A key that makes all the changes of one drag a single step of undo. */
export function newGesture(): string {
  return Math.random().toString(36);
}

interface RowProps {
  label: string;
  help?: string;
  isGiven?: boolean;
  isWide?: boolean;
  buttons?: ReactNode;
  send: (value: Value | null, merge?: string) => Promise<unknown>;
  children: (commit: Commit) => ReactNode;
}

/** A label, a control, and the reason if the last value was refused. */
export function Row({
  label,
  help,
  isGiven,
  isWide,
  buttons,
  send,
  children,
}: RowProps): JSX.Element {
  const [refusal, setRefusal] = useState("");
  useEffect(() => () => void refused.delete(setRefusal), []);
  function show(reason: string): boolean {
    if (reason) refused.add(setRefusal);
    else refused.delete(setRefusal);
    setRefusal(reason);
    return !reason;
  }
  const commit: Commit = (value, merge) =>
    send(value, merge).then(
      () => show(""),
      (error) => show(withoutPlace(messageOf(error))),
    );
  return (
    <div
      className={`row ${isGiven ? "given" : ""} ${isWide ? "wide" : ""}`}
      role="group"
      aria-label={label}
      onKeyDown={(event) => event.key === "Escape" && show("")}
    >
      <span className="label" title={label}>
        {label}
      </span>
      <div className="control">{children(commit)}</div>
      <div className="buttons">{buttons}</div>
      {help && <p className="help">{help}</p>}
      {refusal && (
        <p className="problem" role="alert">
          {refusal}
        </p>
      )}
    </div>
  );
}

interface TextProps {
  label: string;
  text: string;
  placeholder?: string;
  className?: string;
  rows?: number;
  commit: (text: string) => Promise<unknown>;
}

/** Enter or leaving it sends the text, and Escape drops it. Up and down step a number. */
export function TextField({
  label,
  text,
  placeholder,
  className,
  rows,
  commit,
}: TextProps): JSX.Element {
  const [typed, setTyped] = useState<string | null>(null);
  const sent = useRef<string | null>(null);
  useEffect(() => setTyped(null), [text]);
  useEffect(() => {
    if (typed !== null && typed !== text) unsent.add(sent);
    return () => void unsent.delete(sent);
  }, [typed, text]);

  function finish(latest = typed): void {
    if (latest === null || latest === text || latest === sent.current) return;
    sent.current = latest;
    void commit(latest).then((isTaken) => {
      sent.current = null;
      if (isTaken !== false) setTyped((now) => (now === latest ? null : now));
    });
  }
  function onKeyDown(event: KeyboardEvent): void {
    const number = parseOne(typed ?? (text || (placeholder ?? "")));
    if (event.key === "Enter" && (!rows || event.ctrlKey)) {
      finish();
    } else if (event.key === "Escape") {
      sent.current = typed;
      setTyped(null);
    } else if (!rows && typeof number === "number" && /^Arrow(Up|Down)$/.test(event.key)) {
      event.preventDefault();
      const decimals = String(number).split(".")[1]?.length ?? 0;
      const stepped = (number + (event.key === "ArrowUp" ? 1 : -1) * 10 ** -decimals).toFixed(
        decimals,
      );
      setTyped(stepped);
      finish(stepped);
    }
  }

  const shared = {
    "aria-label": label,
    value: typed ?? text,
    placeholder,
    className,
    spellCheck: false,
    onChange: (event: { target: { value: string } }) => (
      (sent.current = null),
      setTyped(event.target.value)
    ),
    onBlur: () => finish(),
    onKeyDown,
  };
  return rows ? <textarea rows={rows} {...shared} /> : <input type="text" {...shared} />;
}

/** The value under the hand, which stands until the recipe has caught up with the last one. */
function useHeld<T extends Value>(value: T, commit: Commit): [T, (next: T) => void, () => void] {
  const [held, setHeld] = useState<T | null>(null);
  const gesture = useRef(newGesture());
  const latest = useRef<T | null>(null);
  function move(next: T): void {
    setHeld((latest.current = next));
    void commit(next, gesture.current).then(() =>
      setTimeout(() => latest.current === next && setHeld(null), 300),
    );
  }
  return [held ?? value, move, () => void (gesture.current = newGesture())];
}

function Slider({
  label,
  value,
  range,
  commit,
}: {
  label: string;
  value: number;
  range: Range;
  commit: Commit;
}): JSX.Element {
  const [shown, move, begin] = useHeld(value, commit);
  // A range that follows the value must stand still while the slider is in use.
  const [fixed, setFixed] = useState<Range | null>(null);
  const { low, high, increment } = fixed ?? range;
  return (
    <input
      type="range"
      aria-label={`${label} slider`}
      min={low}
      max={high}
      step={increment || 10 ** Math.floor(Math.log10(high - low) - 2)}
      value={shown}
      style={{ "--share": Math.min(Math.max((shown - low) / (high - low), 0), 1) } as CSSProperties}
      onFocus={() => (begin(), setFixed(range))}
      onPointerDown={() => (begin(), setFixed(range))}
      onBlur={() => setFixed(null)}
      onChange={(event) => move(rounded(event.target.valueAsNumber))}
    />
  );
}

function Swatch({
  label,
  colour,
  commit,
}: {
  label: string;
  colour: number[];
  commit: Commit;
}): JSX.Element {
  const [shown, move, begin] = useHeld(colour, commit);
  return (
    <input
      type="color"
      aria-label={`${label} colour`}
      value={hexOf(shown)}
      onClick={begin}
      onChange={(event) => move(colourOf(event.target.value))}
    />
  );
}

interface NumbersProps {
  label: string;
  size: number;
  /** Undefined if it is not given. */
  value: Value | undefined;
  /** What it comes to, as far as that is known. */
  numbers: number[];
  range?: Range | null;
  option?: Option;
  isColour: boolean;
  commit: Commit;
}

/** One number with a slider, or a field for each of several. Any of them may be an expression. */
export function Numbers({
  label,
  size,
  value,
  numbers,
  range,
  option,
  isColour,
  commit,
}: NumbersProps): JSX.Element {
  const [isJoined, setJoined] = useState(false);
  const parts = value === undefined ? numbers : Array.isArray(value) ? value : [value];
  const hasParts = size > 1 && !isJoined && (parts.length === size || parts.length === 0);
  const [first] = parts;
  const isPlain = parts.every((part) => typeof part === "number");
  const colour =
    isPlain && parts.length === 3
      ? parts
      : value !== undefined && numbers.length === 3 && !option
        ? numbers
        : null;

  // The next part may be typed before the recipe has told of this one.
  const lastSent = useRef<Value[] | null>(null);
  const known = spell(parts);
  useEffect(() => {
    if (spell(lastSent.current ?? []) === known) lastSent.current = null;
  }, [known]);
  async function setPart(place: number, text: string): Promise<boolean> {
    const old = lastSent.current ?? parts;
    const all = Array.from({ length: size }, (_, i) =>
      i === place ? parseOne(text || "0") : (old[i] ?? 0),
    );
    lastSent.current = spell(all) === known ? null : all;
    const isTaken = await commit(all);
    if (!isTaken) lastSent.current = null;
    return isTaken;
  }
  return (
    <>
      {isColour && (colour || value === undefined) && (
        <Swatch label={label} colour={colour ?? [1, 1, 1]} commit={commit} />
      )}
      {hasParts ? (
        Array.from({ length: size }, (_, i) => (
          <TextField
            key={i}
            label={`${label} ${i + 1}`}
            className={typeof parts[i] === "string" ? "expression" : ""}
            text={spell(parts[i])}
            commit={(text) => setPart(i, text)}
          />
        ))
      ) : (
        <TextField
          label={label}
          className={!isPlain ? "expression" : size === 1 ? "short" : ""}
          text={spell(parts)}
          commit={(text) => commit(text.trim() ? parseList(text) : null)}
        />
      )}
      {size === 1 && isPlain && (
        <Slider
          label={label}
          value={Number(first ?? 0)}
          range={range ?? sliderFor(Number(first ?? 0), option)}
          commit={commit}
        />
      )}
      {!isPlain && !option && <output>{spell(numbers.map((each) => +each.toPrecision(4)))}</output>}
      {size > 1 && (hasParts || isJoined) && (
        <IconButton
          icon={SquareFunction}
          label="One expression for all"
          isOn={isJoined}
          onClick={() => setJoined(!isJoined)}
        />
      )}
    </>
  );
}
