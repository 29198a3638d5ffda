// Keeps the store in step with the server, and sends it changes one at a time.

import { ask, type Change, type State } from "./protocol";
import { complain, get, set } from "./store";

/** A part that is as it was stays the same object, so nothing that shows it is drawn again. */
function take(state: State): void {
  const old: Partial<State> = get();
  const kept = <Part>(part: Part, before?: Part): Part =>
    before && JSON.stringify(part) === JSON.stringify(before) ? before : part;
  const cook = { ...state.cook, model: kept(state.cook.model, old.cook?.model) };
  const recipe = kept(state.recipe, old.recipe);
  const { loop, selected, picked } = get();
  const exists = (path: string): boolean =>
    recipe.nodes.some((node) => node.path === path || `${node.path}/input` === path);
  const hasOtherElements =
    cook.model.node !== old.cook?.model.node ||
    JSON.stringify(cook.model.counts) !== JSON.stringify(old.cook.model.counts);
  set({
    ...state,
    cook,
    recipe,
    isConnected: true,
    loop: exists(loop) ? loop : "",
    selected: selected !== null && exists(selected) ? selected : null,
    picked: hasOtherElements ? null : picked,
  });
}

async function follow(): Promise<never> {
  for (;;) {
    try {
      const state = await ask("state", { after: get().isConnected ? get().serial : 0 });
      if (state.serial > get().serial || !get().isConnected) take(state);
    } catch {
      set({ isConnected: false });
      await new Promise((resume) => setTimeout(resume, 1000));
    }
  }
}

export async function connect(): Promise<void> {
  const [steps, state] = await Promise.all([ask("steps", {}), ask("state", { after: 0 })]);
  set({ steps: new Map(steps.map((step) => [step.name, step])) });
  take(state);
  void follow();
}

let last: Promise<unknown> = Promise.resolve();
let waiting: { change: Change; sent: Promise<null> } | null = null;

/** Of the changes of one drag that are waiting for their turn, only the latest is sent. */
export function send(change: Change): Promise<null> {
  if (change.merge && waiting?.change.merge === change.merge) {
    waiting.change = change;
    return waiting.sent;
  }
  const own: { change: Change; sent: Promise<null> } = {
    change,
    sent: last.then(() => {
      if (waiting === own) waiting = null;
      return ask("change", own.change);
    }),
  };
  waiting = own;
  last = own.sent.catch(() => null);
  return own.sent;
}

/** Shows any refusal. Once it says that the change was made, the store has that change. */
export async function act(change: Change): Promise<boolean> {
  try {
    await send(change);
    const state = await ask("state", { after: 0 });
    if (state.serial > get().serial) take(state);
    return true;
  } catch (error) {
    complain(error);
    return false;
  }
}
