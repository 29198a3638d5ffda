// The selected node. Its options are made from the registry's description of its step.

import {
  Ban,
  CornerRightDown,
  Eye,
  Flag,
  MousePointerClick,
  RotateCcw,
  Trash2,
} from "lucide-react";
import type { JSX } from "react";

import * as actions from "../actions";
import { act, send } from "../connection";
import { isAt } from "../graph/card";
import { isLoop, loopOf, nameOf, nodeAt, nodesIn, stepOf, withoutPlace } from "../nodes";
import type { Option, RecipeNode, Step } from "../protocol";
import { useStore } from "../store";
import { lines, parseRows, spell, spellRows } from "../values";
import { IconButton } from "../widgets";
import { CodeField } from "./code";
import { type Commit, Numbers, Row, TextField } from "./fields";

function isCode(option: Option): boolean {
  return option.syntax === "code" || option.syntax === "vex";
}

interface ControlProps {
  node: RecipeNode;
  option: Option;
  failure: string;
  commit: Commit;
}

function Control({ node, option, failure, commit }: ControlProps): JSX.Element {
  const { name, type, choices } = option;
  const value = node.options[name];
  if (type === "flag" && typeof value !== "string") {
    return (
      <input
        type="checkbox"
        aria-label={name}
        checked={Boolean(value)}
        onChange={(event) => void commit(event.target.checked || null)}
      />
    );
  }
  if (choices && (value === undefined || choices.includes(spell(value)))) {
    return (
      <select
        aria-label={name}
        value={spell(value ?? option.default)}
        onChange={(event) => void commit(event.target.value || null)}
      >
        {!option.default && <option value="" />}
        {choices.map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    );
  }
  if (isCode(option))
    return <CodeField code={spellRows(value)} failure={failure} commit={commit} />;
  if (option.list || option.repeatable) {
    const text = spellRows(value);
    const parse = option.list ? parseRows : lines;
    return (
      <TextField
        label={name}
        text={text}
        placeholder={option.default.replaceAll(" ", "\n") || option.form}
        rows={Math.min(lines(text).length + 1, 10)}
        commit={(typed) => commit(typed.trim() ? parse(typed) : null)}
      />
    );
  }
  if (option.size !== undefined) {
    const numbers = option.default ? option.default.split(",").map(Number) : [];
    return (
      <Numbers
        label={name}
        size={option.size}
        value={value}
        numbers={numbers}
        option={option}
        isColour={option.form === "R,G,B"}
        commit={commit}
      />
    );
  }
  return (
    <>
      <TextField
        label={name}
        text={spell(value)}
        placeholder={option.default}
        commit={(typed) => commit(typed || null)}
      />
      {option.syntax === "selection" && node.inputs.length > 0 && (
        <IconButton
          icon={MousePointerClick}
          label={`Pick ${name} in the viewport`}
          onClick={() => actions.beginPicking(node, option)}
        />
      )}
    </>
  );
}

function OptionRow({ node, option, failure }: Omit<ControlProps, "commit">): JSX.Element {
  const isGiven = option.name in node.options;
  const change = { kind: "set-option", node: node.path, option: option.name } as const;
  return (
    <Row
      label={option.name}
      help={option.help}
      isGiven={isGiven}
      isWide={isCode(option)}
      send={(value, merge) => send({ ...change, value, merge })}
      buttons={
        isGiven &&
        !option.required && (
          <IconButton
            icon={RotateCcw}
            label={`Reset ${option.name}`}
            onClick={() => act({ ...change, value: null })}
          />
        )
      }
    >
      {(commit) => <Control node={node} option={option} failure={failure} commit={commit} />}
    </Row>
  );
}

function Inputs({ node, step }: { node: RecipeNode; step: Step }): JSX.Element | null {
  const recipe = useStore((store) => store.recipe);
  const names = new Set<string>();
  for (let path = node.path; path; path = loopOf(recipe, path)) {
    for (const other of nodesIn(recipe, loopOf(recipe, path)))
      if (other.path !== path) names.add(nameOf(recipe, other.path));
  }
  const inputs = step.any_inputs ? [...node.inputs, ""] : node.inputs;
  if (inputs.length === 0) return null;
  return (
    <div className="row given" role="group" aria-label="inputs">
      <span className="label">{inputs.length > 1 ? "inputs" : "input"}</span>
      <div className="control wraps">
        {inputs.map((input, place) => (
          <select
            key={place}
            aria-label={`Input ${place + 1}`}
            value={input}
            onChange={(event) => actions.setInput(node, place, event.target.value || null)}
          >
            {step.any_inputs && <option value="">none</option>}
            {[...names].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        ))}
      </div>
    </div>
  );
}

export function NodePanel(): JSX.Element | null {
  const recipe = useStore((store) => store.recipe);
  const node = nodeAt(
    recipe,
    useStore((store) => store.selected),
  );
  const step = stepOf(
    useStore((store) => store.steps),
    node?.step ?? "",
  );
  const failure = useStore(({ cook }) =>
    node && isAt(cook.failure?.node, node.path) ? (cook.failure?.message ?? "") : "",
  );
  const warnings = useStore((store) => store.cook.warnings);
  const isShown = useStore(() => actions.shownPath() === node?.path);
  if (!node || !step) return null;

  const name = nameOf(recipe, node.path);
  return (
    <section key={node.path} className="node" aria-label="Node">
      <nav>
        <TextField
          label="Name"
          className="name"
          text={name}
          commit={(typed) => actions.rename(node, typed)}
        />
        {isLoop(node) && (
          <IconButton
            icon={CornerRightDown}
            label="Enter the loop"
            hint="Enter"
            onClick={() => actions.enter(node)}
          />
        )}
        <IconButton
          icon={Eye}
          label="View"
          hint="V"
          isOn={isShown}
          onClick={() => actions.view(node.path)}
        />
        <IconButton
          icon={Flag}
          label="Make it the output"
          hint="O"
          isOn={node.isOutput}
          onClick={() => act({ kind: "set-output", node: node.path })}
        />
        <IconButton
          icon={Ban}
          label="Bypass"
          hint="B"
          isOn={node.isBypassed}
          onClick={() => actions.bypass(node)}
        />
        <IconButton
          icon={Trash2}
          label="Delete"
          hint="Delete"
          onClick={() => actions.remove(node)}
        />
      </nav>
      <p className="summary">
        <b>{step.name}</b> {step.summary}
      </p>
      <Inputs node={node} step={step} />
      <div className="options">
        {step.options.map((option) => (
          <OptionRow key={option.name} node={node} option={option} failure={failure} />
        ))}
      </div>
      {warnings
        .filter((warning) => warning.includes(`node '${name}': `))
        .map((warning) => (
          <p key={warning} className="problem mild">
            {withoutPlace(warning)}
          </p>
        ))}
    </section>
  );
}
