import { quote, withoutFlags } from "../../script.ts";
import type { Runner } from "../runner.ts";
import { fromV8 } from "../shared/executed.ts";
import { MOST_FILES, scriptGlobs, valuesOf } from "../shared/flags.ts";
import preload from "./preload.cjs?raw";
import reporter from "./reporter.mjs?raw";

const VALUED =
  /^(-[rC]|--(require|import|conditions|tsconfig|disable-warning|(experimental-)?loader|env-file(-if-exists)?|test-(name|skip)-pattern|test-(concurrency|timeout|isolation|global-setup|shard)|test-coverage-(\w+clude|lines|branches|functions)))$/;
const THRESHOLD = /^--test-coverage-(lines|branches|functions)$/;

/** Node leaves such a folder out of the coverage that the project's thresholds are held against. */
const PRELOAD = "node_modules/node-test-preload.cjs";

export const nodeTest: Runner = {
  name: "node:test",
  namesFiles: true,
  modules: ["node:test"],
  assets: { [PRELOAD]: preload, "node-test-reporter.mjs": reporter },
  pulses: true,

  find: (words) =>
    words.findLastIndex(
      (word, index) =>
        /(^|\/)(node|tsx)$/.test(word) && !VALUED.test(words[index - 1] ?? "") && words.includes("--test", index),
    ),

  command([program = "", ...rest], { assets, files, exact, coverage }) {
    const all = withoutFlags(rest, /^--(watch|test-update-snapshots)$/, /^--test-reporter(-destination)?$/);
    const own = files ? withoutFlags(all, /^--experimental-test-coverage$/, THRESHOLD) : all;
    const flags = own.filter((word, index) => word.startsWith("-") || VALUED.test(own[index - 1] ?? ""));
    // Node 24 reads each path as a glob.
    const isListed = files && exact && files.length <= MOST_FILES && !/[*?[\]{}()!]/.test(files.join());
    return [
      ...(coverage ? ["env", `NODE_V8_COVERAGE=${quote(coverage)}`] : []),
      program,
      // Flags go first: after a file, Node 20 reads one as a path and Node 24 ignores it.
      `--require=${quote(`${assets}/${PRELOAD}`)}`,
      `--test-reporter=${quote(`${assets}/node-test-reporter.mjs`)}`,
      ...(isListed ? [...flags, ...files.map(quote)] : own),
    ];
  },

  executed: fromV8,

  settings: () => ["**/node.config.json"],

  patterns: (words) => [
    ...scriptGlobs([...withoutFlags(words.slice(1), /^-/, VALUED), ...valuesOf(words, /^(-r|--require|--import)$/)]),
    "**/{test,test-*,*-test,*_test}.{js,cjs,mjs,ts,cts,mts}",
  ],
};
