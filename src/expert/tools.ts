import { join } from "node:path";
import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../agent/tool.ts";
import { editTools } from "../agent/tools/edit.ts";
import { readTools } from "../agent/tools/read.ts";
import { runTool } from "../agent/tools/run.ts";
import type { LeftOut } from "../conventions/left-out.ts";
import { Problem } from "../domain/errors/problem.ts";
import { BLACKBOARD } from "../domain/folders.ts";
import { EXIT_CODE } from "../testing/report.ts";
import type { TestRun, WorkingCopy } from "../testing/testbed.ts";
import { cutAtLine, gist } from "../text/shorten.ts";
import { Checkout } from "../workspace/git/checkout.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";
import { leftOutOf } from "./left-out.ts";
import type { StepContext } from "./step.ts";

const SHOWN_TESTS = 120;
const SMALL_SUITE = 30;
const SHOWN_FAILURES = 10;
const BY_EXIT_CODE = `A result named ${EXIT_CODE} stands for all the checks of its file or command: cite its id for any of them. A check counts only if its failure makes the exit code non-zero, and a new file only if the test command runs it.`;
const UNCHANGED =
  "Not run again, as only ignored files can have changed since your last call. To force a run, use `run`.";

/** Tools for an expert that reads the run's head and the board, and runs nothing. */
export async function readingTools(context: StepContext): Promise<Tool[]> {
  const root = join(context.scratch, "reading");
  let checkout: Promise<Checkout> | undefined;
  // The brief often holds all that the expert needs, so the files are written only when it asks.
  const onDemand = (tool: Tool): Tool => ({
    ...tool,
    async run(input) {
      checkout ??= Checkout.forReading(context.repository, context.state.head, root);
      await checkout;
      return tool.run(input);
    },
  });
  return [...readTools(root, await leftOutOf(context)).map(onDemand), boardTool(context)];
}

/** Tools for an expert that changes files and runs them. */
export function writingTools(
  copy: WorkingCopy,
  refuse: (path: string) => string | null,
  shell: Shell,
  seconds: number,
  leftOut: LeftOut,
): Tool[] {
  return [
    ...readTools(copy.root, leftOut),
    ...editTools(copy.root, refuse),
    runTool(copy, shell, seconds),
    testTool(copy),
  ];
}

export function boardTool({ repository, boardCommit }: StepContext, hiddenFolders: string[] = []): Tool {
  return defineTool({
    name: "read_board",
    description: "Read a report that an expert wrote earlier in this run. With no path, list them. Rarely needed.",
    input: z.object({ path: z.string().optional() }),
    async run({ path }) {
      const pages = [...(await repository.files(`${boardCommit}:${BLACKBOARD}`)).keys()].filter(
        (page) => !page.endsWith(".png"),
      );
      const visible = pages.filter((page) => !hiddenFolders.some((folder) => page.startsWith(`${folder}/`)));
      if (!path) return visible.join("\n");
      if (!visible.includes(path)) throw new ToolError(`There is no report ${path}. Call with no path for the list.`);
      return cutAtLine(`${await repository.read(boardCommit, `${BLACKBOARD}/${path}`)}`, 20_000);
    },
  });
}

/** The working copy's files as a tree. What stands in the way of that is the agent's to mend. */
export async function snapshotOf(workingCopy: WorkingCopy): Promise<string> {
  try {
    const { tree, leftOut } = await workingCopy.store();
    if (leftOut.length === 0) return tree;
    throw new ToolError(`${leftOut.join(" ")} Undo that change. If the work cannot do without it, call \`blocked\`.`);
  } catch (error) {
    throw error instanceof Problem ? new ToolError(`${error.message} ${error.fix}`) : error;
  }
}

function testTool(workingCopy: WorkingCopy): Tool {
  return defineTool({
    name: "run_tests",
    description:
      "Run test files, or the whole suite if none is given. Prints the failures and, for files that you name or a small suite, each test's id.",
    input: z.object({ files: z.array(z.string()).default([]) }),
    async run({ files }) {
      const run = await workingCopy.runTests(files.length > 0 ? files : undefined);
      const result = describeRun(run, () => files.length > 0 || run.tests.length <= SMALL_SUITE);
      return run.unchanged ? `${UNCHANGED}\n${result}` : result;
    },
  });
}

/** `only` narrows the passing tests that are listed to those that matter. */
export function describeRun(run: TestRun, only: (id: string) => boolean = () => true): string {
  const { tests, unloaded, trouble, failedSteps, output } = run;
  if (trouble) return `${trouble}\n${output.slice(-4_000)}`;
  const failed = tests.filter(({ status }) => status === "failed");
  const others = tests.filter(({ status }) => status !== "failed");
  const passed = others.filter(({ status }) => status === "passed").length;
  // New tests usually stand at the end of their file.
  const shown = others.filter(({ id }) => only(id)).slice(-SHOWN_TESTS);
  return [
    `In the files that ran: ${passed} passed, ${failed.length} failed, ${others.length - passed} skipped`,
    ...(run.evidence ? [BY_EXIT_CODE] : []),
    ...failedSteps.map((step) => `FAILED STEP of the test script: ${step}. Run it to see why.`),
    ...unloaded.map(({ file, message }) => `DID NOT LOAD ${file}\n${gist(message, 1_500)}`),
    ...failed
      .slice(0, SHOWN_TESTS)
      .map(({ id, message }, index) => `FAILED ${id}${index < SHOWN_FAILURES ? `\n${gist(message ?? "", 800)}` : ""}`),
    ...shown.map(({ id, status }) => `${status} ${id}`),
    ...(shown.length < others.length ? [`(${others.length - shown.length} other tests not listed)`] : []),
  ].join("\n");
}
