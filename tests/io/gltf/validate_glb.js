// Runs the Khronos validator: node validate_glb.js FOLDER_WITH_NODE_MODULES FILE...
// Prints each error and exits with 1 if there is any.
const fs = require("fs");
const path = require("path");

const [folder, ...files] = process.argv.slice(2);
const validator = require(path.resolve(folder, "node_modules", "gltf-validator"));

(async () => {
  for (const file of files) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
    if (report.issues.numErrors > 0) process.exitCode = 1;
    for (const message of report.issues.messages.filter((each) => each.severity === 0)) {
      console.log(`${file}: ${message.code} at ${message.pointer}: ${message.message}`);
    }
  }
})();
