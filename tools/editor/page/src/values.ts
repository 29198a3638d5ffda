// Between a recipe's values and what is typed in fields.

import type { Option, Range, Triple, Value } from "./protocol";

/** A number if it is one, and else an expression. */
export function parseOne(text: string): number | string {
  const number = text.trim() ? Number(text) : NaN;
  return Number.isFinite(number) ? number : text.trim();
}

/** Commas divide a list, but not those between brackets. */
export function parseList(text: string): Value {
  const items = [""];
  let depth = 0;
  for (const c of text) {
    depth += Number(c === "(") - Number(c === ")");
    if (c === "," && depth === 0) items.push("");
    else items[items.length - 1] += c;
  }
  return items.length === 1 ? parseOne(text) : items.map(parseOne);
}

export function lines(text: string): string[] {
  return text.split("\n").filter((line) => line.trim());
}

export function parseRows(text: string): Value {
  return lines(text).map(parseList);
}

export function spell(value: Value | undefined): string {
  if (Array.isArray(value)) return value.map(spell).join(", ");
  return typeof value === "object" ? value.text : String(value ?? "");
}

export function spellRows(value: Value | undefined): string {
  return Array.isArray(value) ? value.map(spell).join("\n") : spell(value);
}

export function rounded(number: number): number {
  return Number(number.toPrecision(6));
}

/** An option's own range where that is short. Else one round the value, which starts from zero. */
export function sliderFor(value: number, option?: Option): Range {
  const [low, high] = option?.range ?? [-Infinity, Infinity];
  const isWhole = option?.type === "integer";
  const size = Math.max(Math.abs(value), Math.abs(Number(option?.default)) || 0) || 0.5;
  const power = 10 ** Math.floor(Math.log10(2 * size));
  const reach = Math.max(
    ([1, 2, 5, 10].find((each) => each * power >= 2 * size) ?? 10) * power,
    isWhole ? 10 : 0,
  );
  const span =
    high - low <= 360
      ? { low, high }
      : { low: Math.max(low, value > 0 && !option ? 0 : -reach), high: Math.min(high, reach) };
  const increment = isWhole ? 1 : 10 ** Math.floor(Math.log10(span.high - span.low) - 2);
  if (option?.excludes?.[0] && span.low === low) span.low += increment;
  if (option?.excludes?.[1] && span.high === high) span.high -= increment;
  return { ...span, increment };
}

// Recipes have linear colours, and a colour picker has sRGB.

export function hexOf(colour: number[]): string {
  const bytes = colour.map((linear) => {
    const clamped = Math.min(Math.max(linear, 0), 1);
    const shown = clamped <= 0.0031308 ? 12.92 * clamped : 1.055 * clamped ** (1 / 2.4) - 0.055;
    return Math.round(255 * shown)
      .toString(16)
      .padStart(2, "0");
  });
  return `#${bytes.join("")}`;
}

export function colourOf(hex: string): Triple {
  const part = (at: number): number => {
    const shown = parseInt(hex.slice(at, at + 2), 16) / 255;
    return Number(
      (shown <= 0.04045 ? shown / 12.92 : ((shown + 0.055) / 1.055) ** 2.4).toPrecision(3),
    );
  };
  return [part(1), part(3), part(5)];
}
