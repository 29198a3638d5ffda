// The recipe's own parameters.

import { Settings2, Trash2 } from "lucide-react";
import { type JSX, useState } from "react";

import { act, send } from "../connection";
import type { Parameter, Recipe, Step } from "../protocol";
import { get, useStore } from "../store";
import { parseList, parseRows, spell, spellRows } from "../values";
import { IconButton } from "../widgets";
import { type Commit, Numbers, Row, TextField } from "./fields";

/** Whether some option that takes a colour uses it. */
function isColour({ name, numbers }: Parameter, recipe: Recipe, steps: Map<string, Step>): boolean {
  const isUsedBy = (text: string): boolean => text.split(/\W+/).includes(name);
  return (
    numbers.length === 3 &&
    (/colou?r/i.test(name) ||
      recipe.nodes.some((node) =>
        steps
          .get(node.step)
          ?.options.some(
            (option) => option.form === "R,G,B" && isUsedBy(spell(node.options[option.name])),
          ),
      ))
  );
}

function Control({ parameter, commit }: { parameter: Parameter; commit: Commit }): JSX.Element {
  const { name, source, numbers, range } = parameter;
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
  const colour = isColour(parameter, get().recipe, get().steps);
  return (
    <Numbers
      label={name}
      size={numbers.length}
      value={source}
      numbers={numbers}
      range={range}
      isColour={colour}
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
