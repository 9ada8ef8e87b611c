import { join, relative } from "node:path";
import { readUntrusted } from "../../files.ts";
import type { Report } from "../../report.ts";
import { isUnder } from "../../view.ts";
import type { RunOutput } from "../runner.ts";

/** One error has stopped the whole runner, so none of the test files beneath `dir` has loaded. */
export function noneLoaded(
  { root, cwd, tracked }: RunOutput,
  isTest: (path: string) => boolean,
  message: string,
  dir = relative(root, cwd) || ".",
): Report {
  return tracked
    .filter((path) => isUnder(path, dir) && isTest(path))
    .map((path) => ({ file: join(root, path), errors: [message.slice(0, 4000)], tests: [] }));
}

/** The same command, with a copy of what it prints kept for `logOf`. Each line also shows that it has not hung. */
export function logged(words: string[]): string[] {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell's.
  return [...words, '2>&1 | tee -a "$DG_REPORT.log" "$DG_RUN_FOLDER/pulse"; (exit "${PIPESTATUS[0]}")'];
}

export async function logOf({ report }: RunOutput): Promise<string> {
  return (await readUntrusted(`${report}.log`)) ?? "";
}

/** The lines of a log that match, each once. */
export function linesLike(log: string, pattern: RegExp): string {
  return [...new Set(log.split("\n").filter((line) => pattern.test(line)))].join("\n").slice(0, 1500);
}
