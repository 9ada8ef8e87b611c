import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import * as core from "@actions/core";
import { Problem } from "../domain/problem.ts";
import { approverOf, CheckedPull, isRefactor } from "../github/pull-check.ts";
import { verify } from "../proof/verify.ts";
import { headline, holds, proofLines, proofSummary, worstFirst } from "../report/proof.ts";
import { code, logLine } from "../report/text.ts";
import type { HostEnv } from "../workspace/environment.ts";
import { openPlainShell, openSandbox } from "../workspace/sandbox.ts";
import type { GitHubHost } from "./github-host.ts";

interface Job {
  /** The event's `pull_request`. */
  pull: unknown;
  runId: number;
  scratch: string;
  sandboxed: boolean;
  hostEnv: HostEnv;
  log(...lines: string[]): void;
}

const HOW_TO_APPROVE =
  "To accept these findings, someone with write access comments /dg approve, then re-runs this job.";

/** The proof as a check on any pull request. Its token cannot write, so it answers through the job alone. */
export async function checkPull(
  { github, remote, secrets, settings: readSettings }: GitHubHost,
  job: Job,
): Promise<void> {
  const pull = CheckedPull.safeParse(job.pull).data;
  if (!pull) throw new Problem("usage", "The verify mode needs a pull request.", "Run it on the pull_request event.");
  const { repository } = remote;
  await remote.fetchHistory(pull.base.sha);
  await remote.fetchHistory(pull.head.sha);
  const [base, settings] = [
    (await repository.git(["merge-base", pull.base.sha, pull.head.sha])).trim(),
    await readSettings(),
  ];
  const open = job.sandboxed ? openSandbox : openPlainShell;
  const proof = secrets.redactAll(
    await verify({
      ...{ repository, settings, base, head: pull.head.sha, scratch: job.scratch },
      kind: (await isRefactor(github, pull)) ? "refactor" : "change",
      openShell: async () =>
        open({ ...settings.sandbox, home: await mkdtemp(join(job.scratch, "home-")), hostEnv: job.hostEnv }),
      onProgress: job.log,
    }),
  );

  const waits = proof.verdict === "needs-approval";
  const approver = waits ? await approverOf(github, pull, job.runId) : null;
  const outcome = approver
    ? `${code(approver)} has accepted these findings for this head.`
    : waits
      ? HOW_TO_APPROVE
      : "";
  job.log(...proofLines(proof), outcome);
  for (const { level, message, fix, file, line, code: title } of worstFirst(proof)) {
    const annotate = level === "note" ? core.notice : approver ? core.warning : core.error;
    annotate([...message.split("\n"), fix].map(logLine).join("\n"), { title, file, startLine: line });
  }
  const unsafe = job.sandboxed ? "" : " The tests ran without the sandbox.";
  await core.summary.addRaw(proofSummary(proof, `${outcome}${unsafe}`.trim())).write();
  core.setOutput("verdict", proof.verdict);
  if (!holds(proof) && !approver) core.setFailed(`${headline(proof)} ${outcome}`.trim());
}
