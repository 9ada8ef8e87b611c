import { join } from "node:path";
import { readUntrusted } from "../../files.ts";
import { quote } from "../../script.ts";
import type { Executed } from "../../testbed.ts";
import type { Invocation } from "../runner.ts";
import { record } from "./executed.ts";
import support from "./support.py?raw";

export const SUPPORT = { "dg_support.py": support };
/** Python loads these by their names alone, before any test. */
export const TAKEN_NAMES = [
  "{,src/}{sitecustomize,usercustomize,pytest,unittest}{.py,/**}",
  "{,src/}*.{pth,dist-info/**}",
];

export async function executed(folder: string, paths: string[]): Promise<Executed> {
  const text = await readUntrusted(join(folder, "lines"));
  const measured = paths.filter((path) => text !== null && path.endsWith(".py"));
  const lines: Executed = new Map(measured.map((path) => [path, new Set()]));
  for (const [, line, path = ""] of text?.matchAll(/^(\d+) (.+)$/gm) ?? [])
    if (lines.has(path)) record(lines, path, [Number(line)]);
  return lines;
}

/** The position of the interpreter in `python -m <module>`. */
export function interpreterOf(words: string[], module: string): number {
  const at = words.findIndex((word, index) => word === module && words[index - 1] === "-m");
  return words.findLastIndex((word, index) => index < at && /(^|\/)(python[\d.]*|coverage)$/.test(word));
}

export function withAssets({ assets, coverage }: Invocation): string[] {
  return ["env", `PYTHONPATH="$PYTHONPATH":${quote(assets)}`, ...(coverage ? [`DG_COVERAGE=${quote(coverage)}`] : [])];
}
