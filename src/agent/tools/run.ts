import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import type { Shell } from "../../workspace/sandbox/shell.ts";
import { defineTool, type Tool, ToolError } from "../tool.ts";

// Test runners put their summary last.
const KEPT = { head: 4000, tail: 12_000 };

export function runTool(copy: { root: string; prelude?: string[] }, shell: Shell, seconds: number): Tool {
  const limits = shell.sandboxed ? " There is no network, and .git is read-only." : "";
  const services = shell.ready
    ? " The tests' services, such as a database, start afresh for each call, prepared as for the tests."
    : "";
  return defineTool({
    name: "run",
    description: `Run a shell command in the repository's root, for at most ${seconds} seconds. Each call is a new shell.${limits}${services}`,
    // Linux refuses an argument over 128 KiB, and a character can take three bytes.
    input: z.object({ command: z.string().min(1).max(40_000) }),
    async run({ command }) {
      if (command.includes("\0")) throw new ToolError("A command cannot hold a NUL character.");
      const script = [...(copy.prelude ?? []), command].join("\n");
      const { exitCode, timedOut, output } = await shell.run(script, {
        root: copy.root,
        seconds,
        servicesOnDemand: true,
      });
      const ended = exitCode === null ? "Ended by a signal." : `Exit code ${exitCode}.`;
      return `${timedOut ? `Stopped after ${seconds} seconds.` : ended}\n${cut(output)}`.trimEnd();
    },
  });
}

function cut(output: string): string {
  const dropped = output.length - KEPT.head - KEPT.tail;
  if (dropped <= 0) return stripVTControlCharacters(output);
  const note = `[${dropped} characters cut. Filter the output, or run less, to see them.]`;
  return [output.slice(0, KEPT.head), note, output.slice(-KEPT.tail)].map(stripVTControlCharacters).join("\n");
}
