// node xatlas.mjs PREFIX IN OUT: unwraps with the WebAssembly build of xatlas, into one square of
// 1,024 texels with 2 of padding. IN has two counts, and then that many floats of positions and
// indices. OUT gets the coordinates of each corner. It prints the seconds that it took to cut
// charts and pack them once; the search for the density that fills the square is not counted.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [prefix, input, output] = process.argv.slice(2);
const watlas = await import(pathToFileURL(`${prefix}/node_modules/watlas/dist/watlas.js`));
await watlas.Initialize();

const bytes = new Uint8Array(readFileSync(input)).buffer;
const [floats] = new Uint32Array(bytes, 0, 1);
const positions = new Float32Array(bytes, 8, floats);
const indices = new Uint32Array(bytes, 8 + 4 * floats);

const size = 1024;
const atlas = new watlas.Atlas();
const start = performance.now();
atlas.addMesh({
  vertexPositionData: positions,
  vertexCount: floats / 3,
  vertexPositionStride: 12,
  indexData: indices,
  indexCount: indices.length,
});
atlas.generate({}, { padding: 2, resolution: size });
const seconds = (performance.now() - start) / 1000;

const fits = (texelsPerUnit) => {
  atlas.packCharts({ padding: 2, resolution: size, texelsPerUnit });
  return atlas.atlasCount === 1;
};
let [low, high] = [atlas.texelsPerUnit / 2, atlas.texelsPerUnit * 1.2];
for (let round = 0; round < 8; ++round) {
  const middle = (low + high) / 2;
  [low, high] = fits(middle) ? [middle, high] : [low, middle];
}
fits(low);

const mesh = atlas.getMesh(0);
const corners = new Uint32Array(mesh.indexCount);
mesh.getIndexArray(corners);
const uvs = Array.from(corners).flatMap((corner) => mesh.getVertex(corner).uv.map((t) => t / size));
writeFileSync(output, new Float32Array(uvs));
console.log("kiln-row", seconds);
