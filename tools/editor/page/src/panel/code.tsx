// CodeMirror, for VEX and for `wrangle`. The code goes to the recipe whenever typing pauses.

import { cpp } from "@codemirror/lang-cpp";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { basicSetup, EditorView } from "codemirror";
import { type JSX, useEffect, useRef } from "react";

import { withoutPlace } from "../nodes";
import { type Commit, newGesture, unsent } from "./fields";

const PAUSE = 350; // Milliseconds.

/** Kiln quotes the line, or a part of it, with a caret under the place. VEX gives its number too. */
function diagnosticsOf(failure: string, code: Text): Diagnostic[] {
  const [message = "", quoted, caret] = withoutPlace(failure).split("\n");
  if (quoted === undefined || caret === undefined) return [];
  const excerpt = quoted.slice(2);
  const lines = Array.from({ length: code.lines }, (_, i) => code.line(i + 1));
  const number = /^line (\d+)/.exec(message)?.[1];
  const start = (text: string): number => text.replaceAll("\t", " ").indexOf(excerpt);
  const line = number ? lines[+number - 1] : lines.find((each) => start(each.text) >= 0);
  if (!line) return [];
  const column = Math.min(Math.max(start(line.text), 0) + caret.indexOf("^") - 2, line.length);
  const word = /^(@?\w+|.?)/.exec(line.text.slice(column))?.[0] ?? "";
  return [
    { from: line.from + column, to: line.from + column + word.length, severity: "error", message },
  ];
}

interface CodeProps {
  code: string;
  failure: string;
  commit: Commit;
}

export function CodeField({ code, failure, commit }: CodeProps): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  // The recipe may still be catching up with earlier versions, which must not replace later typing.
  const own = useRef({ commit, known: code, sent: new Set<string>(), gesture: newGesture() });
  own.current.commit = commit;

  useEffect(() => {
    let timer: number | undefined;
    function flush(): void {
      clearTimeout(timer);
      const text = view.state.doc.toString();
      if (text === own.current.known) return void unsent.delete(own);
      own.current.known = text;
      own.current.sent.add(text);
      const lines = text.split("\n");
      void own.current
        .commit(lines.length > 1 ? lines : text, own.current.gesture)
        .then((isTaken) => isTaken && unsent.delete(own));
    }
    const view = new EditorView({
      parent: parent.current!,
      doc: own.current.known,
      extensions: [
        basicSetup,
        cpp(),
        oneDark,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Code" }),
        EditorView.domEventHandlers({
          blur: flush,
          focus: () => void (own.current.gesture = newGesture()),
        }),
        EditorView.updateListener.of((update) => {
          if (!update.docChanged) return;
          unsent.add(own);
          clearTimeout(timer);
          timer = setTimeout(flush, PAUSE);
        }),
      ],
    });
    editor.current = view;
    return () => {
      flush();
      view.destroy();
    };
  }, []);

  useEffect(() => {
    const view = editor.current!;
    const { known, sent } = own.current;
    if (code === known) sent.clear();
    if (code === known || sent.has(code)) return;
    own.current.known = code;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: code } });
  }, [code]);

  useEffect(() => {
    const view = editor.current!;
    view.dispatch(setDiagnostics(view.state, diagnosticsOf(failure, view.state.doc)));
  }, [failure, code]);

  return <div className="code" ref={parent} />;
}
