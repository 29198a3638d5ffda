// Adding a step, exporting, and the list of keys.

import { Command } from "cmdk";
import {
  type JSX,
  type KeyboardEvent,
  type ReactNode,
  useLayoutEffect,
  useRef,
  useState,
} from "react";

import { addNode } from "./actions";
import { COMMANDS } from "./keys";
import { STRUCTURES } from "./nodes";
import { ask, type Step } from "./protocol";
import { get, messageOf, set, tell, useStore } from "./store";

function close(): void {
  set({ dialog: null });
}

function Dialog({ label, children }: { label: string; children: ReactNode }): JSX.Element {
  const own = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    own.current?.showModal();
    own.current?.querySelector("input")?.focus();
  }, []);
  return (
    <dialog
      ref={own}
      aria-label={label}
      onClose={close}
      onMouseDown={(event) => event.target === own.current && close()}
    >
      <div>{children}</div>
    </dialog>
  );
}

/** Lower is better: the name, the start of the name, a part of it, and then the summary. */
function rank(step: Step, search: string): number {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const name = words.join("-");
  const text = `${step.name} ${step.summary}`.toLowerCase();
  return [
    step.name === name,
    step.name.startsWith(name),
    step.name.includes(name),
    words.every((word) => text.includes(word)),
  ].indexOf(true);
}

function AddStep(): JSX.Element {
  const [search, setSearch] = useState("");
  const [moved, setMoved] = useState(""); // Where the arrows or the mouse have gone since.
  const { steps, recipe } = get();
  const canAdd = (step: Step): boolean =>
    !step.report &&
    step.name !== "input" &&
    (recipe.nodes.length > 0 || step.inputs === 0 || step.name === "vex");
  const found = [...steps.values(), ...STRUCTURES]
    .filter((step) => canAdd(step) && rank(step, search) >= 0)
    .sort((a, b) => rank(a, search) - rank(b, search));
  const chosen = found.find((step) => step.name === moved) ?? found[0];
  function add(step: Step): void {
    close();
    void addNode(step);
  }
  // The list catches up a moment after each key, so Enter does not ask it what is chosen.
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !chosen) return;
    event.preventDefault();
    add(chosen);
  }
  return (
    <Dialog label="Add a step">
      <Command
        shouldFilter={false}
        label="Search for a step"
        value={chosen?.name}
        onValueChange={setMoved}
        onKeyDown={onKeyDown}
      >
        <Command.Input
          value={search}
          onValueChange={(text) => (setSearch(text), setMoved(""))}
          placeholder="Search for a step"
        />
        <Command.List>
          <Command.Empty>No step matches that.</Command.Empty>
          {found.map((step) => (
            <Command.Item key={step.name} value={step.name} onSelect={() => add(step)}>
              <b>{step.name}</b>
              <span>{step.summary}</span>
            </Command.Item>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}

const FORMATS = ["glb", "gltf", "obj", "ply", "stl", "geo", "bgeo", "bgeo.sc", "png"];

function Export(): JSX.Element {
  const { model, failure, isBusy } = useStore((store) => store.cook);
  const [stem, setStem] = useState(get().file.name.replace(/\.json$/i, ""));
  const [format, setFormat] = useState("glb");
  const [chosen, setChosen] = useState<Record<string, string | boolean>>({});
  const [inTheWay, setInTheWay] = useState<string | null>(null);
  const [error, setError] = useState("");
  const file = `${stem}.${format}`;
  const subject = format.startsWith("gl") ? "gltf" : format;
  const options = (get().steps.get("save")?.options ?? []).filter(
    (option) =>
      ["flag", "choice"].includes(option.type) && option.help.toLowerCase().includes(subject),
  );

  async function run(): Promise<void> {
    try {
      const answer = await ask("export", {
        model: model.serial,
        file,
        replaces: inTheWay !== null,
        options: chosen,
      });
      setInTheWay(answer.inTheWay);
      if (answer.inTheWay) return;
      close();
      tell([`Exported ${file}`, ...answer.warnings].join("\n"));
    } catch (refusal) {
      setError(messageOf(refusal));
    }
  }

  return (
    <Dialog label="Export">
      <form
        className="export"
        onChange={() => (setInTheWay(null), setError(""))}
        onSubmit={(event) => (event.preventDefault(), void run())}
      >
        <h2>Export {model.node ? `the result of ${model.node}` : "the output"}</h2>
        <div className="line">
          <input
            type="text"
            aria-label="File name"
            value={stem}
            onChange={(event) => setStem(event.target.value)}
          />
          <select
            aria-label="Format"
            value={format}
            onChange={(event) => (setFormat(event.target.value), setChosen({}))}
          >
            {FORMATS.map((each) => (
              <option key={each} value={each}>{`.${each}`}</option>
            ))}
          </select>
        </div>
        {options.map(({ name, help, choices }) => (
          <label key={format + name} className="line">
            {choices ? (
              <select onChange={(event) => setChosen({ ...chosen, [name]: event.target.value })}>
                {choices.map((choice) => (
                  <option key={choice}>{choice}</option>
                ))}
              </select>
            ) : (
              <input
                type="checkbox"
                onChange={(event) => setChosen({ ...chosen, [name]: event.target.checked })}
              />
            )}
            {help}
          </label>
        ))}
        {failure && (
          <p className="problem">The last cook failed, so this would be an earlier result.</p>
        )}
        {error && <p className="problem">{error}</p>}
        {inTheWay && <p className="problem">{inTheWay} exists already.</p>}
        <button className="primary" disabled={isBusy}>
          {isBusy ? "Cooking" : inTheWay ? "Replace" : "Export"}
        </button>
      </form>
    </Dialog>
  );
}

const KEY_NAMES: Record<string, string> = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
};

function Keys(): JSX.Element {
  return (
    <Dialog label="Keys">
      <div className="keys">
        {Object.entries(COMMANDS).map(([title, commands]) => (
          <section key={title}>
            <h2>{title}</h2>
            {commands.map(({ keys, does }) => (
              <p key={does}>
                <span>{does}</span>
                {keys.map((key) => (
                  <kbd key={key}>
                    {KEY_NAMES[key] ?? key.replace(/\b\w$/, (letter) => letter.toUpperCase())}
                  </kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
        <p className="help">
          In the viewport, drag to orbit, right-drag to pan and scroll to zoom. Click picks an
          element, Shift+click adds one, and Ctrl+drag adds a box of them.
        </p>
        <a href="licences.txt" target="_blank">
          Licences of the page's libraries
        </a>
      </div>
    </Dialog>
  );
}

export function Dialogs(): JSX.Element | null {
  const dialog = useStore((store) => store.dialog);
  return dialog && { add: <AddStep />, export: <Export />, keys: <Keys /> }[dialog];
}
