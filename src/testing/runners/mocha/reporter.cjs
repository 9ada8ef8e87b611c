// Both a `--require` and the reporter.
const { appendFileSync, readFileSync, realpathSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { parse, resolve } = require("node:path");

const folder = process.env.DG_RUN_FOLDER;
const files = new Map();
const describe = (error) => `${error?.stack ?? error}`.slice(0, 4000);
const pulse = () => appendFileSync(`${folder}/pulse`, ".");

function entry(name) {
  const file = resolve(name ?? "mocha");
  if (!files.has(file)) files.set(file, { file, tests: [], errors: [] });
  return files.get(file);
}

// Left to itself, Mocha gives no report at all once one file fails to load, and runs every file of its settings.
const wanted = JSON.parse(readFileSync(`${folder}/files.json`, "utf8"))?.map((path) => parse(path).name);
const isWanted = (file) =>
  !wanted || wanted.includes(parse(file).name) || !/^\s*(describe|it|suite|test)\b/m.test(readFileSync(file, "utf8"));
const exported = createRequire(realpathSync(process.argv[1]))("mocha");
const { prototype } = exported.default ?? exported;
const load = prototype.loadFilesAsync;
prototype.loadFilesAsync = async function (...options) {
  pulse();
  for (const file of this.files.filter(isWanted)) {
    this.files = [file];
    await load.apply(this, options).catch((error) => entry(file).errors.push(describe(error)));
  }
};

module.exports = function Reporter(runner) {
  const results = new Map();
  function add(test, status, error) {
    pulse();
    if (error) console.log(`failed: ${test.fullTitle()}\n${describe(error)}`);
    if (test.type === "test") results.set(test, { names: test.titlePath(), status, message: error && describe(error) });
    // The tests behind a failed hook never run.
    else if (test.parent) {
      entry(test.file).errors.push(describe(error));
      test.parent.eachTest((behind) => results.has(behind) || add(behind, "failed", error));
    } else entry(test.file).errors.push(describe(error));
  }
  runner.on("pass", (test) => add(test, "passed"));
  runner.on("pending", (test) => add(test, "skipped"));
  runner.on("fail", (test, error) => add(test, "failed", error));
  runner.once("end", () => {
    for (const [test, result] of results) entry(test.file).tests.push(result);
    writeFileSync(process.env.DG_REPORT, JSON.stringify([...files.values()]));
    if ([...files.values()].some(({ errors }) => errors.length > 0)) runner.failures ||= 1;
  });
};
