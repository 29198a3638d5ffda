// Runs MikkTSpace: node mikktspace.js FOLDER_WITH_NODE_MODULES
// Reads the floats in the files P, N and uv, three corners to a triangle, and writes tangent.
const fs = require("fs");
const path = require("path");

const { generateTangents } = require(path.resolve(process.argv[2], "node_modules", "mikktspace"));
const floats = (name) => new Float32Array(new Uint8Array(fs.readFileSync(name)).buffer);
fs.writeFileSync("tangent", generateTangents(floats("P"), floats("N"), floats("uv")));
