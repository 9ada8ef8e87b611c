import { join } from "node:path";
import { readUntrusted } from "../files.ts";
import { quote } from "../script.ts";
import type { Executed } from "../testbed.ts";
import { record } from "./executed.ts";
import { valuesOf } from "./flags.ts";
import plugin from "./pytest-plugin.txt";
import support from "./python-support.txt";
import type { Invocation, Runner } from "./runner.ts";
import main from "./unittest-main.txt";

/** Python loads these by their names alone, before any test. */
const TAKEN_NAMES = ["{,src/}{sitecustomize,usercustomize,pytest,unittest}{.py,/**}", "{,src/}*.{pth,dist-info/**}"];

async function executed(folder: string, paths: string[]): Promise<Executed> {
  const text = await readUntrusted(join(folder, "lines"));
  const measured = paths.filter((path) => text !== null && path.endsWith(".py"));
  const lines: Executed = new Map(measured.map((path) => [path, new Set()]));
  for (const [, line, path = ""] of text?.matchAll(/^(\d+) (.+)$/gm) ?? [])
    if (lines.has(path)) record(lines, path, [Number(line)]);
  return lines;
}

/** The position of the interpreter in `python -m <module>`. */
function interpreterOf(words: string[], module: string): number {
  const at = words.findIndex((word, index) => word === module && words[index - 1] === "-m");
  return words.findLastIndex((word, index) => index < at && /(^|\/)(python[\d.]*|coverage)$/.test(word));
}

function withAssets({ assets, coverage }: Invocation): string[] {
  return ["env", `PYTHONPATH="$PYTHONPATH":${quote(assets)}`, ...(coverage ? [`DG_COVERAGE=${quote(coverage)}`] : [])];
}

export const pytest: Runner = {
  name: "pytest",
  assets: { "dg_support.py": support, "dg_pytest.py": plugin },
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

export const unittest: Runner = {
  name: "unittest",
  assets: { "dg_support.py": support, "dg_unittest.py": main },
  pulses: true,
  find: (words) => interpreterOf(words, "unittest"),
  command: (words, invocation) => [
    ...withAssets(invocation),
    ...words.map((word) => (word === "unittest" ? "dg_unittest" : word)),
  ],
  executed,
  settings: () => TAKEN_NAMES,
};
