// The recipe's own parameters.

import { Settings2, Trash2 } from "lucide-react";
import { type JSX, useState } from "react";

import { act, send } from "../connection";
import { stepOf } from "../nodes";
import type { Option, Parameter, Range } from "../protocol";
import { get, useStore } from "../store";
import { parseList, parseRows, sliderFor, spell, spellRows } from "../values";
import { IconButton } from "../widgets";
import { type Commit, Numbers, Row, TextField } from "./fields";

/** The options that name a parameter, each with its text. */
function usesOf(name: string): [Option, string][] {
  const { recipe, steps } = get();
  return recipe.nodes
    .flatMap((node) =>
      (stepOf(steps, node.step)?.options ?? []).map((option): [Option, string] => [
        option,
        spell(node.options[option.name]),
      ]),
    )
    .filter(([, text]) => text.split(/\W+/).includes(name));
}

function isColour({ name, numbers }: Parameter): boolean {
  return (
    numbers.length === 3 &&
    (/colou?r/i.test(name) || usesOf(name).some(([option]) => option.form === "R,G,B"))
  );
}

/** Without a range of its own, one that counts something moves in whole steps. */
function rangeOf({ name, numbers: [value = 0], range }: Parameter): Range {
  if (range) return range;
  const counts = usesOf(name).some(
    ([option, text]) => option.type === "integer" || new RegExp(`chi\\(.${name}.\\)`).test(text),
  );
  const usual = sliderFor(value);
  return counts && Number.isInteger(value)
    ? { ...usual, high: Math.max(usual.high, 10), increment: 1 }
    : usual;
}

function Control({ parameter, commit }: { parameter: Parameter; commit: Commit }): JSX.Element {
  const { name, source, numbers } = parameter;
  if (numbers.length === 0)
    return <TextField label={name} text={spell(source)} commit={(text) => commit({ text })} />;
  if (Array.isArray(source) && (source.length > 4 || source.some(Array.isArray)))
    return (
      <TextField
        label={name}
        text={spellRows(source)}
        rows={Math.min(source.length, 8)}
        commit={(text) => commit(parseRows(text))}
      />
    );

  return (
    <Numbers
      label={name}
      size={numbers.length}
      value={source}
      numbers={numbers}
      range={rangeOf(parameter)}
      isColour={isColour(parameter)}
      commit={commit}
    />
  );
}

function Settings({ parameter: { name, numbers, range } }: { parameter: Parameter }): JSX.Element {
  function setRange(text: string): Promise<boolean> {
    const [low = 0, high = 0, increment = 0] = text.split(",").map(Number);
    return act({ kind: "set-range", name, range: text.trim() ? { low, high, increment } : null });
  }
  const ends = range ? [range.low, range.high, ...(range.increment ? [range.increment] : [])] : [];
  return (
    <div className="row settings">
      <span className="label">{numbers.length === 1 && "slider"}</span>
      <div className="control">
        {numbers.length === 1 && (
          <TextField
            label={`Range of ${name}`}
            text={spell(ends)}
            placeholder="low, high, increment"
            commit={setRange}
          />
        )}
      </div>
      <IconButton
        icon={Trash2}
        label={`Delete ${name}`}
        onClick={() => act({ kind: "remove-parameter", name })}
      />
    </div>
  );
}

/** From `name = 1`, `name = 1, 0, 0` or `name = "oak"`. */
function add(typed: string): Promise<boolean> {
  const [, name = "", value = ""] = /^\s*([^=]*?)\s*(?:=\s*(.*?)\s*)?$/.exec(typed) ?? [];
  const text = /^"(.*)"$/.exec(value)?.[1];
  return act({
    kind: "add-parameter",
    name,
    value: text === undefined ? parseList(value || "1") : { text },
  });
}

export function Parameters(): JSX.Element {
  const parameters = useStore((store) => store.recipe.parameters);
  const [opened, setOpened] = useState("");
  return (
    <section className="parameters" aria-label="Parameters">
      <nav>
        <h2>Recipe parameters</h2>
      </nav>
      {parameters.map((parameter) => {
        const { name, source } = parameter;
        return (
          <div key={name}>
            <Row
              label={name}
              isGiven
              send={(value, merge) =>
                send({ kind: "set-parameter", name, value: value ?? source, merge })
              }
              buttons={
                <IconButton
                  icon={Settings2}
                  label={`Settings of ${name}`}
                  isOn={opened === name}
                  onClick={() => setOpened(opened === name ? "" : name)}
                />
              }
            >
              {(commit) => <Control parameter={parameter} commit={commit} />}
            </Row>
            {opened === name && <Settings parameter={parameter} />}
          </div>
        );
      })}
      <TextField
        label="New parameter"
        className="new"
        text=""
        placeholder="Add one, as in  height = 2"
        commit={add}
      />
    </section>
  );
}
