// node xatlas.mjs PREFIX IN OUT: unwraps with the WebAssembly build of xatlas, into one square of
// 1,024 texels with 2 of padding. IN has a count of points, their positions, and then the indices
// of triangles. OUT gets the coordinates of each corner. It prints the seconds that it took to cut
// charts and pack them once; the search for the density that fills the square is not counted.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [prefix, input, output] = process.argv.slice(2);
const watlas = await import(pathToFileURL(`${prefix}/node_modules/watlas/dist/watlas.js`));
await watlas.Initialize();

const bytes = new Uint8Array(readFileSync(input)).buffer;
const [points] = new Uint32Array(bytes, 0, 1);
const positions = new Float32Array(bytes, 4, 3 * points);
const indices = new Uint32Array(bytes, 4 + 12 * points);

const size = 1024;
const atlas = new watlas.Atlas();
const start = performance.now();
atlas.addMesh({
  vertexPositionData: positions,
  vertexCount: points,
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
console.log(seconds);
