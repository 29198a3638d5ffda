import "@xyflow/react/dist/base.css";
import "./style.css";

import type { JSX } from "react";
import { createRoot } from "react-dom/client";
import { Group, Panel, Separator } from "react-resizable-panels";

import { Banners, Notice, TopBar } from "./bars";
import { connect } from "./connection";
import { Dialogs } from "./dialogs";
import { Network } from "./graph/network";
import { onKey } from "./keys";
import { hasUnsentText } from "./panel/fields";
import { NodePanel } from "./panel/node";
import { Parameters } from "./panel/parameters";
import { Spreadsheet } from "./spreadsheet";
import { get, useStore } from "./store";
import { Viewport } from "./viewport/viewport";

function App(): JSX.Element {
  const hasSheet = useStore((store) => store.hasSheet);
  const isConnected = useStore((store) => store.isConnected);
  return (
    <>
      <TopBar />
      <Banners />
      <Group className="panes">
        <Panel defaultSize="44%" minSize={280}>
          <Group orientation="vertical">
            <Panel id="viewport" minSize={160}>
              <Viewport />
            </Panel>
            {hasSheet && <Separator />}
            {hasSheet && (
              <Panel id="sheet" defaultSize="32%" minSize={100}>
                <Spreadsheet />
              </Panel>
            )}
          </Group>
        </Panel>
        <Separator />
        <Panel defaultSize="33%" minSize={160}>
          <Network />
        </Panel>
        <Separator />
        <Panel defaultSize="23%" minSize={290}>
          <aside inert={!isConnected}>
            <div>
              <NodePanel />
              <Parameters />
            </div>
          </aside>
        </Panel>
      </Group>
      <Dialogs />
      <Notice />
    </>
  );
}

const root = createRoot(document.getElementById("app")!);
try {
  await connect();
  root.render(<App />);
  addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => {
    if (get().file.isChanged || hasUnsentText()) event.preventDefault();
  });
} catch {
  root.render(
    <p className="empty">
      Kiln cannot be reached. Start “kiln edit” again, and open the address that it prints.
    </p>,
  );
}
