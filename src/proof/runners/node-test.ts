import { quote, unquote, withoutFlags } from "../script.ts";
import preload from "./node-test-preload.txt";
import reporter from "./node-test-reporter.txt";
import type { Runner } from "./runner.ts";

const VALUED =
  /^(-r|--(require|import|(experimental-)?loader|env-file|test-(name|skip)-pattern|test-coverage-\w+clude))$/;
const THRESHOLD = /^--test-coverage-(lines|branches|functions)$/;

export const nodeTest: Runner = {
  name: "node:test",
  assets: { "node-test-preload.cjs": preload, "node-test-reporter.mjs": reporter },

  find: (words) =>
    words.findLastIndex((word, index) => /(^|\/)(node|tsx)$/.test(word) && words.includes("--test", index)),

  command([program = "", ...rest], { assets, files }) {
    const own = withoutFlags(rest, /^--(watch|test-update-snapshots)$/, /^--test-reporter(-destination)?$/);
    return [
      program,
      // Flags go first: after a file, Node 20 reads one as a path and Node 24 ignores it.
      `--require=${quote(`${assets}/node-test-preload.cjs`)}`,
      `--test-reporter=${quote(`${assets}/node-test-reporter.mjs`)}`,
      ...(files ? withoutFlags(own, THRESHOLD, THRESHOLD) : own),
    ];
  },

  settings: () => ["node.config.json", ".c8rc", ".c8rc.json", ".nycrc", ".nycrc.*"],

  patterns(words) {
    const named = withoutFlags(words.slice(1), /^-/, VALUED).map(unquote);
    // A folder is searched by the default names, so it says nothing about the other files in it.
    const globs = named.filter((word) => /\.([cm]?[jt]sx?|\{.*\})$/.test(word));
    return [...globs, "**/{test,test-*,*-test,*_test}.{js,cjs,mjs,ts,cts,mts}"];
  },
};
