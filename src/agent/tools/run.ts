import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import type { Shell } from "../../workspace/sandbox/shell.ts";
import { defineTool, type Tool, ToolError } from "../tool.ts";

// Test runners put their summary last.
const KEPT = { head: 3000, tail: 7000 };
const KEPT_OF_A_PASS = { head: 0, tail: 800 };
/** How runners announce a test that passed. A bare `ok` also begins lines of Go and of Perl's tests. */
const PASSED = /^\s*([✓✔√] |ok( \d+( |$)| {2}\t)|PASS\s|--- PASS|=== RUN|# Subtest)|( PASSED\b.*| \.\.\. ok)$/;
const MANY_PASSES = 10;

export function runTool(copy: { root: string; prelude?: string[] }, shell: Shell, seconds: number): Tool {
  const limits = shell.sandboxed ? " No network; .git is read-only." : "";
  const services = shell.ready
    ? " The tests' services, such as a database, start afresh for each call, prepared as for the tests."
    : "";
  return defineTool({
    name: "run",
    description: `Run a command in a new shell at the root, for at most ${seconds} seconds.${limits}${services}`,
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
      return `${timedOut ? `Stopped after ${seconds} seconds.` : ended}\n${shortened(stripVTControlCharacters(output), exitCode === 0)}`.trimEnd();
    },
  });
}

function shortened(output: string, succeeded: boolean): string {
  const lines = output.split("\n");
  const others = lines.filter((line) => !PASSED.test(line.slice(0, 500)));
  const passes = lines.length - others.length;
  if (passes < MANY_PASSES) return cut(output, KEPT);
  return `[${passes} lines of passing tests left out]\n${cut(others.join("\n"), succeeded ? KEPT_OF_A_PASS : KEPT)}`;
}

function cut(output: string, { head, tail }: typeof KEPT): string {
  const dropped = output.length - head - tail;
  if (dropped <= 0) return output;
  const note = `[${dropped} characters cut. Filter the output, or run less, to see them.]`;
  return [output.slice(0, head), note, output.slice(-tail)].filter(Boolean).join("\n");
}
