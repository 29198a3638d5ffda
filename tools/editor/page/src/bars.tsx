// The top bar, and the page's ways of telling the user something.

import { Keyboard, Redo2, Undo2 } from "lucide-react";
import { type JSX, useEffect } from "react";

import { download, save } from "./actions";
import { act } from "./connection";
import { counted, duration } from "./nodes";
import { set, useStore } from "./store";
import { IconButton } from "./widgets";

function CookStatus(): JSX.Element {
  const { isBusy, fraction, failure, cooked, seconds } = useStore((store) => store.cook);
  if (isBusy && fraction > 0) {
    return (
      <span className="status">
        Cooking <progress value={fraction} aria-label="Cooking" />
      </span>
    );
  }
  if (failure) return <span className="status failed">The cook failed</span>;
  if (cooked.length === 0)
    return <span className="status">{isBusy ? "Cooking" : "Up to date"}</span>;
  return (
    <span className="status">{`Cooked ${counted(cooked.length, "node")} in ${duration(seconds)}`}</span>
  );
}

export function TopBar(): JSX.Element {
  const { name, isSaved, canUndo, canRedo } = useStore((store) => store.file);
  useEffect(() => {
    document.title = `${isSaved ? "" : "• "}${name} – Kiln`;
  }, [name, isSaved]);
  return (
    <header>
      <img src="icon.svg" alt="Kiln" width={20} />
      <h1>{name}</h1>
      {!isSaved && <span className="unsaved">not saved</span>}
      <CookStatus />
      <IconButton
        icon={Undo2}
        label="Undo"
        hint="Ctrl+Z"
        disabled={!canUndo}
        onClick={() => act({ kind: "undo" })}
      />
      <IconButton
        icon={Redo2}
        label="Redo"
        hint="Ctrl+Shift+Z"
        disabled={!canRedo}
        onClick={() => act({ kind: "redo" })}
      />
      <IconButton icon={Keyboard} label="Keys" hint="?" onClick={() => set({ dialog: "keys" })} />
      <button onClick={() => set({ dialog: "export" })}>Export</button>
      <button className={isSaved ? "" : "primary"} onClick={() => void save()}>
        Save
      </button>
    </header>
  );
}

export function Banners(): JSX.Element {
  const file = useStore((store) => store.file);
  const isConnected = useStore((store) => store.isConnected);
  const resolve = (keepsOwn: boolean) => () => void act({ kind: "resolve", keepsOwn });
  const fetchIt = <button onClick={download}>Download the recipe</button>;
  if (!isConnected) {
    const kept = file.draftError
      ? " Your changes are only in this page."
      : " Your changes will be there when you start it again.";
    return (
      <p className="banner" role="alert">
        <span>Kiln has stopped.{file.isChanged && kept}</span>
        {file.isChanged && fetchIt}
      </p>
    );
  }
  return (
    <>
      {file.hasConflict && (
        <p className="banner" role="alert">
          <span>
            {file.name} has been changed both here and elsewhere. Undo will bring back the version
            that you do not keep.
          </span>
          <button onClick={resolve(true)}>Save this version</button>
          <button onClick={resolve(false)}>Take the file's</button>
        </p>
      )}
      {file.fileError && !file.hasConflict && (
        <p className="banner" role="alert">
          <span>{`${file.name} has been changed, but cannot be read: ${file.fileError}`}</span>
        </p>
      )}
      {file.draftError && (
        <p className="banner" role="alert">
          <span>Changes are not being kept on disk: {file.draftError}</span>
          {fetchIt}
        </p>
      )}
      {file.isRestored && file.isChanged && !file.hasConflict && (
        <p className="banner" role="status">
          <span>
            Changes that were not saved last time have been brought back. Save keeps them, and undo
            drops them.
          </span>
        </p>
      )}
    </>
  );
}

export function Notice(): JSX.Element | null {
  const notice = useStore((store) => store.notice);
  useEffect(() => {
    const timer = setTimeout(() => set({ notice: null }), 2000 + 60 * (notice?.text.length ?? 0));
    return () => clearTimeout(timer);
  }, [notice]);
  if (!notice) return null;
  return (
    <p
      className={`notice ${notice.isError ? "failed" : ""}`}
      role={notice.isError ? "alert" : "status"}
    >
      {notice.text}
    </p>
  );
}
