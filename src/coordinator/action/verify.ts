import { appendFile, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { recallRecipe } from "../../blackboard/memory.ts";
import { approverOf, isRefactor } from "../../github/checks/pull-check.ts";
import { verify } from "../../proof/verify.ts";
import { HANDOVER, handover } from "../../report/github/pull-results.ts";
import { annotations, headline, holds, proofLines, proofSummary } from "../../report/sections/proof.ts";
import { code } from "../../text/escape.ts";
import { sentences } from "../../text/wording.ts";
import { openPlainShell, openSandbox } from "../../workspace/sandbox/sandbox.ts";
import type { GitHubHost } from "../github/host.ts";
import type { Log } from "../host.ts";
import type { ActionJob } from "./context.ts";
import { fetchPull } from "./pull.ts";

const HOW_TO_APPROVE =
  "To accept these findings, someone with write access comments /dg approve. This job turns green when it is next run.";

/**
 * The proof as a check on any pull request. Its token cannot write, so it answers through the job alone.
 * Returns why the job fails, if it does.
 */
export async function checkPull(
  job: ActionJob,
  host: GitHubHost,
  scratch: string,
  log: Log,
): Promise<string | undefined> {
  const { github, remote, secrets } = host;
  const { repository } = remote;
  const { pull, base } = await fetchPull(job, remote);
  const settings = await host.settings();
  const sandboxed = job.input("sandbox").toLowerCase() !== "false";
  const open = sandboxed ? openSandbox : openPlainShell;
  const refactor = await isRefactor(github, pull);
  const proof = secrets.redactAll(
    await verify({
      repository,
      settings,
      base,
      head: pull.head.sha,
      scratch,
      onProgress: log,
      remembered: await recallRecipe(remote),
      kind: refactor ? "refactor" : "change",
      openShell: async () =>
        open({ ...settings.sandbox, home: await mkdtemp(join(scratch, "home-")), hostEnv: job.env }),
    }),
  );

  const waits = proof.verdict === "needs-approval";
  const approver = waits ? await approverOf(github, pull, job.context.runId) : null;
  const outcome = sentences(
    approver && `${code(approver)} has accepted these findings for this head.`,
    waits && !approver && HOW_TO_APPROVE,
    !sandboxed && "The tests ran without the sandbox.",
  );
  log(...proofLines(proof), outcome);
  // Before the findings, since a step keeps only its first ten notices.
  const verdict = handover(proof.verdict, { head: pull.head.sha, base: pull.base.ref, refactor });
  job.print(`::notice title=${HANDOVER}::${verdict.replaceAll("%", "%25")}`);
  for (const line of annotations(proof, approver !== null)) job.print(line);
  if (job.env.GITHUB_STEP_SUMMARY) await appendFile(job.env.GITHUB_STEP_SUMMARY, proofSummary(proof, outcome));
  return holds(proof) || approver ? undefined : `${headline(proof)} ${outcome}`.trim();
}
