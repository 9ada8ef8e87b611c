// Loaded first in the process of each test file.
const { appendFileSync, readFileSync, writeSync } = require("node:fs");
const { parse } = require("node:path");

const folder = process.env.DG_RUN_FOLDER;
if (folder && process.env.NODE_TEST_CONTEXT) {
  // A process that a test forks inherits this file, and must be left alone.
  delete process.env.DG_RUN_FOLDER;
  const file = process.argv[1];

  // Node finds the files, by the project's own arguments. Names are compared without folder and extension, since
  // a build may have changed both.
  const wanted = JSON.parse(readFileSync(`${folder}/files.json`, "utf8"));
  if (wanted && !wanted.some((path) => parse(path).name === parse(file).name)) process.exit(0);

  appendFileSync(`${folder}/pulse`, ".");

  // Only output events name the file being run; a test's own event names the helper that declared it.
  writeSync(1, "\n");

  const exit = process.exit;
  process.exit = function (...args) {
    const caller = `${new Error().stack}`.split("\n")[2] ?? "";
    const clean = !Number(args[0] ?? process.exitCode);
    if (clean && !caller.includes("node:internal/test_runner")) appendFileSync(`${folder}/exits`, `${file}\n`);
    return exit.apply(this, args);
  };
}
