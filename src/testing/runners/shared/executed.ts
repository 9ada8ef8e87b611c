import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { readUntrusted } from "../../files.ts";
import { parseJson } from "../../report.ts";
import type { Executed } from "../../testbed.ts";
import type { RunOutput } from "../runner.ts";

const Range = z.object({ startOffset: z.number(), endOffset: z.number(), count: z.number() });
const Profile = z.object({
  result: z.array(z.object({ url: z.string(), functions: z.array(z.object({ ranges: z.array(Range) })) })),
});

export function lineRange(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, Math.min(last - first + 1, 100_000)) }, (_, index) => first + index);
}

export function record(executed: Executed, path: string, lines: number[]): void {
  const known = executed.get(path) ?? new Set();
  executed.set(path, known);
  for (const line of lines) known.add(line);
}

/** What `NODE_V8_COVERAGE` wrote. A file that was compiled on its way in has other positions, and is left out. */
export async function fromV8(folder: string, paths: string[]): Promise<Executed> {
  const executed: Executed = new Map();
  for (const name of await readdir(folder).catch(() => [])) {
    const scripts = parseJson(Profile, await readUntrusted(join(folder, name)))?.result ?? [];
    for (const path of paths) {
      const ranges = scripts.find(({ url }) => url === pathToFileURL(path).href)?.functions.flatMap((fn) => fn.ranges);
      const text = ranges && (await readUntrusted(path));
      if (!text || ranges[0]?.endOffset !== text.length) continue;
      // Outer ranges come first, and inner ones correct them.
      const ran = new Uint8Array(text.length);
      for (const { startOffset, endOffset, count } of ranges) ran.fill(Math.min(count, 1), startOffset, endOffset);
      let offset = 0;
      const lines = text.split("\n").flatMap((line, index) => {
        const hasRun = ran[offset + line.search(/\S|$/)];
        offset += line.length + 1;
        return hasRun ? [index + 1] : [];
      });
      record(executed, path, lines);
    }
  }
  return executed;
}

/**
 * Whether a file's part of a report has a function begin on a blank line or in a comment. It then counts the lines of
 * compiled code, as where TypeScript is told to make no source map.
 */
function isOfOtherText(section: string, text: string): boolean {
  const lines = text.split("\n");
  // V8's provider gives a file that never loaded one function, on its first line.
  const starts = [...section.matchAll(/^FN:(\d+),/gm)].map(([, line]) => Number(line)).filter((line) => line > 1);
  return starts.some((line) => /^\s*($|\/\/|\/\*(?!.*\*\/.*\w)|\*( [^(]*|\/)?$)/.test(lines[line - 1] ?? ""));
}

export async function fromLcov(folder: string, paths: string[], { cwd }: RunOutput): Promise<Executed> {
  const executed: Executed = new Map();
  for (const section of ((await readUntrusted(join(folder, "lcov.info"))) ?? "").split("end_of_record")) {
    const path = resolve(cwd, /^SF:(.*)$/m.exec(section)?.[1] ?? "");
    const lines = [...section.matchAll(/^DA:(\d+),[1-9]/gm)].map(([, line]) => Number(line));
    if (!paths.includes(path)) continue;
    // A file that is left out of a report counts as untested.
    if (isOfOtherText(section, (await readUntrusted(path)) ?? "")) return new Map();
    record(executed, path, lines);
  }
  return executed;
}
