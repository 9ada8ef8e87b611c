import type { Runner } from "../runner.ts";
import { valuesOf } from "../shared/flags.ts";
import { executed, interpreterOf, SUPPORT, TAKEN_NAMES, withAssets } from "../shared/python.ts";
import plugin from "./plugin.py?raw";

export const pytest: Runner = {
  name: "pytest",
  assets: { ...SUPPORT, "dg_pytest.py": plugin },
  pulses: true,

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
