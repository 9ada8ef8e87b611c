import { posix } from "node:path";
import { quote } from "../../script.ts";
import type { View } from "../../view.ts";
import type { Runner } from "../runner.ts";
import { executed, interpreterOf, SUPPORT, TAKEN_NAMES, withAssets } from "../shared/python.ts";
import main from "./main.py?raw";

/** Discovery enters only packages, so any other folder of tests needs a start of its own. */
function unittestCommand({ files }: View, dir: string, tests: string[]): string | null {
  const starts = new Set(
    tests.map((path) => {
      let start = posix.dirname(path);
      while (start !== dir && files.has(`${start}/__init__.py`)) start = posix.dirname(start);
      const flags = [
        start === dir ? "" : ` -s ${quote(posix.relative(dir, start))}`,
        path.endsWith("_test.py") ? " -p '*_test.py'" : "",
      ];
      return `python3 -m unittest discover${flags.join("")}`;
    }),
  );
  return [...starts].join("; ") || null;
}

export const unittest: Runner = {
  name: "unittest",
  namesFiles: true,
  kin: "python",
  modules: ["unittest"],
  assets: { ...SUPPORT, "dg_unittest.py": main },
  pulses: true,
  project: { ecosystem: "Python", command: unittestCommand },
  find: (words) => interpreterOf(words, "unittest"),
  command: (words, invocation) => [
    ...withAssets(invocation),
    ...words.map((word) => (word === "unittest" ? "dg_unittest" : word)),
  ],
  executed,
  settings: () => TAKEN_NAMES,
};
