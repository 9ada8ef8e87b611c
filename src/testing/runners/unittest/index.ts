import type { Runner } from "../runner.ts";
import { executed, interpreterOf, SUPPORT, TAKEN_NAMES, withAssets } from "../shared/python.ts";
import main from "./main.py?raw";

export const unittest: Runner = {
  name: "unittest",
  assets: { ...SUPPORT, "dg_unittest.py": main },
  pulses: true,
  find: (words) => interpreterOf(words, "unittest"),
  command: (words, invocation) => [
    ...withAssets(invocation),
    ...words.map((word) => (word === "unittest" ? "dg_unittest" : word)),
  ],
  executed,
  settings: () => TAKEN_NAMES,
};
