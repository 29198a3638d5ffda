// node vhacd.mjs PREFIX IN HULLS: decomposes with the WebAssembly build of V-HACD. IN is as for
// xatlas.mjs. It prints the seconds that it took, and the sum of the hulls' volumes.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [prefix, input, most] = process.argv.slice(2);
// The package was built for CommonJS, and expects these two.
globalThis.require = createRequire(import.meta.url);
globalThis.__dirname = prefix;
const vhacd = await import(pathToFileURL(`${prefix}/node_modules/vhacd-js/lib/vhacd.js`));
const decomposer = await vhacd.ConvexMeshDecomposition.create();

const bytes = new Uint8Array(readFileSync(input)).buffer;
const [floats] = new Uint32Array(bytes, 0, 1);
const positions = Float64Array.from(new Float32Array(bytes, 8, floats));
const indices = new Uint32Array(bytes, 8 + 4 * floats);

const start = performance.now();
const hulls = decomposer.computeConvexHulls({ positions, indices }, { maxHulls: Number(most) });
const seconds = (performance.now() - start) / 1000;

let volume = 0;
for (const hull of hulls) {
  const corner = (i) => hull.positions.subarray(3 * hull.indices[i], 3 * hull.indices[i] + 3);
  for (let i = 0; i < hull.indices.length; i += 3) {
    const [a, b, c] = [corner(i), corner(i + 1), corner(i + 2)];
    for (let k = 0; k < 3; ++k) {
      const [m, n] = [(k + 1) % 3, (k + 2) % 3];
      volume += (a[k] * (b[m] * c[n] - b[n] * c[m])) / 6;
    }
  }
}
console.log("kiln-row", seconds, volume);
