import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../agent/tool.ts";
import { editTools, type Refuse } from "../agent/tools/edit.ts";
import { readTools } from "../agent/tools/read.ts";
import { runTool } from "../agent/tools/run.ts";
import { commitSource, folderSource } from "../agent/tools/sources.ts";
import { Problem } from "../domain/errors/problem.ts";
import { BLACKBOARD } from "../domain/folders.ts";
import type { WorkingCopy } from "../testing/testbed.ts";
import { cutAtLine } from "../text/shorten.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";
import { leftOutOf } from "./left-out.ts";
import type { StepContext } from "./step.ts";
import { describeRun, editedTests, hasNewFailure } from "./test-results.ts";
import { stopRecordingRuns } from "./testbed.ts";

const UNCHANGED =
  "Not run again, as only ignored files can have changed since your last call. To force a run, use `run`.";

/** Tools for an expert that reads the run's head and the board, and runs nothing. */
export async function readingTools(context: StepContext): Promise<Tool[]> {
  const source = commitSource(context.repository, context.state.head);
  return [...readTools(source, await leftOutOf(context)), boardTool(context)];
}

/** Tools for an expert that changes files and runs them. Tests that differ from those of `since` count as its own. */
export async function writingTools(
  context: StepContext,
  copy: WorkingCopy,
  refuse: Refuse,
  shell: Shell,
  seconds: number,
  since = context.state.head,
): Promise<Tool[]> {
  stopRecordingRuns(context);
  return [
    ...readTools(folderSource(context.repository, copy.root), await leftOutOf(context)),
    ...editTools(copy.root, refuse),
    runTool(copy, shell, seconds),
    testTool(context, copy, since),
  ];
}

export function boardTool({ repository, boardCommit }: StepContext, hiddenFolders: string[] = []): Tool {
  return defineTool({
    name: "read_board",
    description: "Read an earlier expert's report, or list them. Rarely needed.",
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

function testTool({ repository, state }: StepContext, workingCopy: WorkingCopy, since: string): Tool {
  return defineTool({
    name: "run_tests",
    description: "Run test files, or all. Prints failures, and the ids of tests that you added or edited.",
    input: z.object({ files: z.array(z.string()).default([]), all_ids: z.boolean().default(false) }),
    async run({ files, all_ids }) {
      const run = await workingCopy.runTests(files.length > 0 ? files : undefined);
      const wanted = all_ids ? () => true : await editedTests(repository, since, await workingCopy.snapshot(), run);
      const known = state.scan?.baseline.failing ?? [];
      const result = describeRun(run, wanted, known);
      return { text: run.unchanged ? `${UNCHANGED}\n${result}` : result, isBad: hasNewFailure(run, known) };
    },
  });
}
