import { dump } from "js-yaml";
import { readCi } from "../../../src/testing/recipe/ci/index.ts";

/** A tree in memory. A file that is given as an object is written as JSON or YAML. */
export function viewOf(files) {
  const textOf = (path, value) =>
    typeof value === "string" ? value : path.endsWith(".json") ? JSON.stringify(value) : dump(value);
  const texts = new Map(Object.entries(files).map(([path, value]) => [path, textOf(path, value)]));
  return {
    files: new Map([...texts.keys()].map((path) => [path, { mode: "100644" }])),
    texts,
    read: async (wanted) => new Map([...texts].filter(([path]) => wanted(path))),
  };
}

export const CI = ".github/workflows/ci.yml";
export const job = (steps, more) => ({
  "runs-on": "ubuntu-latest",
  steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)),
  ...more,
});
export const workflow = (jobs, more) => ({ on: "pull_request", jobs, ...more });
export const read = (jobs, files) => readCi(viewOf({ [CI]: workflow(jobs), ...files }));
export const texts = (commands) => commands.map(({ text, dir = "." }) => (dir === "." ? text : `${dir}: ${text}`));
/** An expression. */
export const x = (source) => `\${{ ${source} }}`;
