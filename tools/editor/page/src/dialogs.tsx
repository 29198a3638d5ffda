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

import { select } from "./actions";
import { addNode, nodeBefore } from "./adding";
import { COMMANDS } from "./keys";
import { STRUCTURES } from "./nodes";
import { ask } from "./protocol";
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

interface Choice {
  name: string;
  summary: string;
}

/** Lower is better: the name, the start of the name, a part of it, and then the summary. */
function rank(choice: Choice, search: string): number {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const [name, wanted] = [choice.name.toLowerCase(), words.join("-")];
  const text = `${name} ${choice.summary.toLowerCase()}`;
  return [
    name === wanted,
    name.startsWith(wanted),
    name.includes(wanted),
    words.every((word) => text.includes(word)),
  ].indexOf(true);
}

interface SearchProps<Item> {
  label: string;
  placeholder: string;
  choices: Item[];
  choose: (choice: Item) => unknown;
}

function Search<Item extends Choice>({
  label,
  placeholder,
  choices,
  choose,
}: SearchProps<Item>): JSX.Element {
  const [search, setSearch] = useState("");
  const [moved, setMoved] = useState(""); // Where the arrows or the mouse have gone since.
  const found = choices
    .filter((each) => rank(each, search) >= 0)
    .sort((a, b) => rank(a, search) - rank(b, search));
  const chosen = found.find((each) => each.name === moved) ?? found[0];
  function take(choice: Item): void {
    close();
    choose(choice);
  }
  // The list catches up a moment after each key, so Enter does not ask it what is chosen.
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !chosen) return;
    event.preventDefault();
    take(chosen);
  }
  return (
    <Dialog label={label}>
      <Command
        shouldFilter={false}
        label={label}
        value={chosen?.name}
        onValueChange={setMoved}
        onKeyDown={onKeyDown}
      >
        <Command.Input
          value={search}
          onValueChange={(text) => (setSearch(text), setMoved(""))}
          placeholder={placeholder}
        />
        <Command.List>
          <Command.Empty>Nothing matches that.</Command.Empty>
          {found.map((each) => (
            <Command.Item key={each.name} value={each.name} onSelect={() => take(each)}>
              <b>{each.name}</b>
              <span>{each.summary}</span>
            </Command.Item>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}

function AddStep(): JSX.Element {
  const before = nodeBefore();
  const choices = [...get().steps.values(), ...STRUCTURES].filter(
    (step) =>
      !step.report && step.name !== "input" && (before || step.inputs === 0 || step.name === "vex"),
  );
  const placeholder = before ? `Add a step after ${before.path}` : "Add a shape";
  return (
    <Search
      label="Search for a step"
      placeholder={placeholder}
      choices={choices}
      choose={addNode}
    />
  );
}

function FindNode(): JSX.Element {
  const choices = get().recipe.nodes.map((node) => ({ name: node.path, summary: node.step }));
  return (
    <Search
      label="Find a node"
      placeholder="Find a node"
      choices={choices}
      choose={({ name }) => select(name)}
    />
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
  return (
    dialog && { add: <AddStep />, find: <FindNode />, export: <Export />, keys: <Keys /> }[dialog]
  );
}
