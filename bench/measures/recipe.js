// Times the reading of a recipe, in a new process and with the loading of its code, against one plain run of the tests.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { commitFiles, tempDir } from "../../test/support/repos.js";
import { bundled } from "../support/bundle.js";
import { LARGE, project } from "../support/shapes.js";
import { median, seconds } from "./verify.js";

const WORKFLOW = `on: pull_request
jobs:
  test:
    runs-on: \${{ matrix.os }}
    strategy: { matrix: { os: [windows-latest, ubuntu-latest], node: [20, 22, 24] } }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: "\${{ matrix.node }}" }
      - run: npm ci
      - run: npm test
        if: runner.os == 'Linux'
`;
const TIMER = `import { Repository, readRecipe, viewOf } from "./read.mjs";
const [, , folder, origin] = process.argv;
const repository = await Repository.create(folder, process.env);
await repository.git(["fetch", "--quiet", origin, "HEAD:refs/heads/base"]);
await repository.files("base");
const started = performance.now();
const { test } = await readRecipe(await viewOf(repository, "base"), {});
if (test[0].source.kind !== "ci") throw new Error("The recipe did not come from CI.");
console.log((performance.now() - started) / 1000);
`;

export async function measure() {
  const dir = project(LARGE);
  const plain = seconds(dir, LARGE.command).clock;
  const exports = `export { Repository } from "./src/workspace/git/repository.ts";
    export { viewOf } from "./src/testing/ecosystems/index.ts";
    export { readRecipe } from "./src/testing/recipe/read.ts";`;
  const timer = join(await bundled(exports, "read.mjs"), "../timer.mjs");
  writeFileSync(timer, TIMER);
  const many = (total, path, text) => Object.fromEntries(Array.from({ length: total }, (_, at) => [path(at), text]));
  return [
    [1, 0],
    [20, 10_000],
  ].map(([workflows, files]) => {
    commitFiles(dir, {
      ...many(workflows, (at) => `.github/workflows/${at}.yml`, WORKFLOW),
      ...many(files, (at) => `lib/${at % 100}/${at}.js`, ""),
    });
    const times = Array.from({ length: 5 }, () => Number(execFileSync(process.execPath, [timer, tempDir(), dir])));
    const what = `Reading a recipe, ${workflows} workflows and ${files} more files, % of a plain run of ${plain.toFixed(1)} s`;
    return { what, value: (100 * median(times)) / plain, most: 5 };
  });
}
