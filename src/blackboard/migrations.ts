import { createHash } from "node:crypto";
import { z } from "zod";
import { LOG_VERSION } from "../domain/events.ts";
import type { Draft } from "../domain/outputs/draft.ts";
import type { State } from "../pipeline/state.ts";
import { commitChanges } from "../workspace/git/changes.ts";
import { isGone, type Remote } from "../workspace/git/remote.ts";
import type { Edit } from "../workspace/git/repository.ts";

// All that is known of older formats. A log is never rewritten: each line is upgraded as it is read.
// Approvals hold a hash of the plan, the architecture and the documents, so a migration must leave those as they are.

type Line = Record<string, unknown>;

/** By the format that each reads. `state` is the run just before the line. */
const MIGRATIONS: Record<number, (line: Line, state: State | undefined) => Line> = {
  1: (line, state) => withTopic(withoutFileText(line, state)),
};

export function upgrade(line: Line, format: number, state: State | undefined): Line {
  if (format === LOG_VERSION) return line;
  const migrate = MIGRATIONS[format];
  if (!migrate) throw new Error(`it has format ${format}, and this Dev-Genius reads formats up to ${LOG_VERSION}`);
  return upgrade(migrate(line, state), format + 1, state);
}

/** Format 1 knew the question about the spec by its words. */
function withTopic(line: Line): Line {
  if (line.type === "step.finished") return { ...line, outcome: withTopic(Object(line.outcome)) };
  return `${line.question}`.startsWith("Which spec is this change measured against?")
    ? { ...line, topic: "spec" }
    : line;
}

// Format 1 held the text of a developer's unfinished files, and of QA's tests, in the step's output.

const TextFiles = z.array(z.object({ path: z.string(), content: z.string().nullable() }));

const WithFileText = z.object({
  attempt: z.string(),
  outcome: z.object({ verdict: z.object({ passed: z.boolean(), summary: z.string() }).optional() }),
  output: z.looseObject({
    kind: z.enum(["draft", "verification"]),
    files: TextFiles,
    red: TextFiles.optional(),
    diff: z.string().optional(),
    locked: z.boolean().default(false),
    reopened: z.array(z.string()).default([]),
  }),
});

/** A draft's commits are named by refs that say where their text is, and what it was written on. */
const MIGRATED = "refs/format-1/";

function withoutFileText(line: Line, state: State | undefined): Line {
  const old = WithFileText.safeParse(line).data;
  if (!old || !state) return line;
  const { attempt, outcome, output } = old;
  const { kind, files, red, diff, locked, reopened } = output;
  const ref = (field: string): string => `${MIGRATED}${attempt}/${state.head}/${field}`;
  const draft: Draft = { commit: ref("files"), files: files.map(({ path }) => path) };
  if (kind === "draft") {
    const rejected = outcome.verdict && !outcome.verdict.summary.endsWith("gave no usable result");
    const tests = { red: red && ref("red"), locked, reopened };
    return { ...line, output: undefined, draft: { ...draft, diff, tests, rejected } };
  }
  const stored = files.map(({ path, content }) => ({ path, mode: "100644", sha: blobId(`${content}`) }));
  const isPending = !outcome.verdict?.passed && files.length > 0;
  return { ...line, output: { ...output, files: stored }, draft: isPending ? draft : undefined };
}

function blobId(text: string): string {
  return createHash("sha1")
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest("hex");
}

export function isMigrated({ commit }: Draft): boolean {
  return commit.startsWith(MIGRATED);
}

/** Makes the commits that a draft of format 1 is named by, from the text in its line of the log. */
export async function storeMigrated(remote: Remote, log: string, { commit, tests }: Draft): Promise<void> {
  const { repository } = remote;
  const [attempt, madeOn = ""] = commit.slice(MIGRATED.length).split("/");
  // After a rewrite that commit may be gone. The files then count as new, and conflict with those of their names.
  const head = await remote.fetchCommit(madeOn).then(
    () => madeOn,
    (error) => (isGone(error) ? repository.edit(null, []) : Promise.reject(error)),
  );
  const lines = log.split("\n").filter((line) => line.includes(`"${attempt}"`));
  const { output } = lines
    .map((line) => WithFileText.safeParse(JSON.parse(line)).data)
    .find((old) => old?.attempt === attempt) as z.infer<typeof WithFileText>;
  const modes = await repository.files(head);
  const store = async (ref: string, files: z.infer<typeof TextFiles>): Promise<void> => {
    const edits = files.map(({ path, content }): [string, Edit] => [
      path,
      content === null ? null : { mode: modes.get(path)?.mode ?? "100644", content },
    ]);
    const changes = await repository.changes(head, await repository.edit(head, edits));
    await repository.git(["update-ref", ref, await commitChanges(repository, changes)]);
  };
  await store(commit, output.files);
  if (tests?.red && output.red) await store(tests.red, output.red);
}
