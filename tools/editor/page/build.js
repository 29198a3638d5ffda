// Bundles the page, and writes it as the C++ source that the argument names. The libraries come
// from the node_modules of the folder in which this is run.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
};
const source = fileURLToPath(new URL("src", import.meta.url));

/** Those of each package that is in the bundle. */
function licences(inputs) {
  const folders = inputs.map((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  return [...new Set(folders.filter(Boolean))].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map(
        (name) => `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(folder, name))}`,
      ),
  );
}

function literal(bytes) {
  const escape = (c) => "\\" + c.charCodeAt(0).toString(8).padStart(3, "0");
  const text = Buffer.from(bytes).toString("latin1");
  const lines = text.match(/[^]{1,2000}/g).map((line) => line.replace(/[^ -~]|["\\?]/g, escape));
  return `{${lines.map((line) => `"${line}"`).join("\n")}, ${text.length}}`;
}

const esbuild = createRequire(resolve("package.json"))("esbuild");
const built = await esbuild.build({
  entryPoints: [join(source, "main.tsx")],
  nodePaths: [resolve("node_modules")],
  outdir: ".",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  jsx: "automatic",
  legalComments: "none",
  metafile: true,
  write: false,
});

const files = [
  ...["index.html", "icon.svg"].map((name) => [name, readFileSync(join(source, name))]),
  ...built.outputFiles.map((file) => [basename(file.path), file.contents]),
  ["licences.txt", licences(Object.keys(built.metafile.inputs)).join("\n\n")],
];
const entries = files.map(
  ([name, bytes]) => `{"${name}", "${TYPES[extname(name)]}; charset=utf-8", ${literal(bytes)}}`,
);
writeFileSync(
  process.argv[2],
  `#include "editor/page.hpp"
std::span<const kiln::editor::PageFile> kiln::editor::page_files() {
  static const PageFile files[]{${entries.join(",\n")}};
  return files;
}
`,
);
