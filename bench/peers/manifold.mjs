// node manifold.mjs FIRST CUTTER...
// Subtracts each cutter in turn, and prints the fastest time and the volumes before and after.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const folder = join(process.env.KILN_NPM_PREFIX, "node_modules/manifold-3d");
const wasm = await (await import(pathToFileURL(join(folder, "manifold.js")))).default();
wasm.setup();

function readSolid(path) {
  const bytes = new Uint8Array(readFileSync(path)).buffer;
  const [floats, indices] = new Uint32Array(bytes, 0, 2);
  const vertProperties = new Float32Array(bytes, 8, floats);
  const triVerts = new Uint32Array(bytes, 8 + 4 * floats, indices);
  return new wasm.Manifold(new wasm.Mesh({ numProp: 3, vertProperties, triVerts }));
}

const [first, ...cutters] = process.argv.slice(2).map(readSolid);
let fastest = Infinity;
let left = 0;
for (let run = 0; run < (cutters.length > 1 ? 2 : 6); ++run) {
  const start = performance.now();
  let result = first;
  for (const cutter of cutters) {
    const next = result.subtract(cutter);
    next.numTri(); // Manifold does the work only when it is asked about the result.
    if (result !== first) result.delete();
    result = next;
  }
  fastest = Math.min(fastest, performance.now() - start);
  left = result.volume();
  result.delete();
}
console.log(fastest / 1000, first.volume(), left);
