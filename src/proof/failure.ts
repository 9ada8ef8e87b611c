import type { TestResult } from "../testing/testbed.ts";

/** The start of a failure's text, less its stack. */
export function brief(message = ""): string {
  const lines = message.split("\n").filter((line) => line.trim() && !/^\s+at /.test(line));
  return lines.slice(0, 12).join("\n").slice(0, 800);
}

/** The line of a test's own file that its failure names. */
export function lineIn({ file, message = "" }: TestResult): number | undefined {
  const after = message.split(`${file.split("/").at(-1)}`)[1] ?? "";
  return Number(/^(?::|", line )(\d+)/.exec(after)?.[1]) || undefined;
}
