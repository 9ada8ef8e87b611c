import { posix } from "node:path";
import { pathsUnder, type View } from "../../view.ts";
import type { Runner } from "../runner.ts";
import { valuesOf } from "../shared/flags.ts";
import { executed, interpreterOf, SUPPORT, TAKEN_NAMES, withAssets } from "../shared/python.ts";
import plugin from "./plugin.py?raw";

/** A file that declares no `TestCase` has tests that only pytest finds. */
async function usesPytest(view: View, dir: string, tests: string[]): Promise<boolean> {
  const paths = pathsUnder(view, dir);
  if (paths.some((path) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(path))) return true;
  if (paths.some((path) => /\bpytest\b/.test(view.texts.get(path) ?? ""))) return true;
  const texts = await view.read((path) => tests.includes(path));
  return [...texts.values()].some((text) =>
    /^\s*(import|from) pytest|^(async )?def test|^class Test\w*(\(\))?:/m.test(text),
  );
}

export const pytest: Runner = {
  name: "pytest",
  namesFiles: true,
  kin: "python",
  modules: ["pytest", "_pytest"],
  assets: { ...SUPPORT, "dg_pytest.py": plugin },
  pulses: true,

  project: {
    ecosystem: "Python",
    package: "pytest",
    async command(view, dir, tests) {
      if (!(await usesPytest(view, dir, tests))) return null;
      // It does not look for a file of this name.
      const lone = tests.length === 1 && /^tests?\.py$/.exec(posix.relative(dir, `${tests[0]}`))?.[0];
      return lone ? `python3 -m pytest ${lone}` : "python3 -m pytest";
    },
  },

  find(words) {
    const at = interpreterOf(words, "pytest");
    return at >= 0 ? at : words.findIndex((word) => /(^|\/)py\.?test$/.test(word));
  },

  command: (words, invocation) => [
    ...withAssets(invocation),
    ...words,
    ...["-p", "dg_pytest", "--continue-on-collection-errors", "--maxfail=0", "-o", 'cache_dir="$DG_RUN_FOLDER/cache"'],
  ],

  executed,

  settings: (words) => [...valuesOf(words, /^-c$/), "**/{,.}pytest.{ini,toml}", ...TAKEN_NAMES],
};
