import { z } from "zod";
import type { Command } from "../../pipeline/commands/index.ts";
import type { State, Wait } from "../../pipeline/state.ts";
import { threadOf } from "../../pipeline/surroundings.ts";
import type { Button } from "../../report/github/buttons.ts";
import { waitComment } from "../../report/github/comments.ts";
import { Links } from "../../report/github/links.ts";
import { headline } from "../../report/sections/summary.ts";
import { code, fit } from "../../text/escape.ts";
import { found, type GitHub } from "../client.ts";
import type { Posted } from "./post-once.ts";

// Before approval a run has no commit but its board's, so that is where the check run with the button goes.
const DECISION = "dg/decision";
/** GitHub takes 65,535 characters, and a character can be several bytes. */
const MAX_REPORT = 20_000;
export const CLICK = "click-";

/** A press of a button, or of GitHub's own "Re-run". Nothing about the person's right to press it is known yet. */
export interface Click {
  by: string;
  command: Button["identifier"];
  run: string;
  /** The wait that the button was made for. */
  wait: number;
  check: { id: number; name: string; head_sha: string };
}

const ClickPayload = z.object({
  action: z.enum(["requested_action", "rerequested"]),
  sender: z.object({ login: z.string(), type: z.literal("User") }),
  requested_action: z.object({ identifier: z.enum(["approve", "retry"]) }).optional(),
  check_run: z.object({ id: z.number(), name: z.string(), head_sha: z.string(), external_id: z.string() }),
});

export function readClick(data: unknown): Click | null {
  const payload = ClickPayload.safeParse(data).data;
  const [, run, wait] = /^(\d+-\d+):(\d+)/.exec(payload?.check_run.external_id ?? "") ?? [];
  if (!payload || !run) return null;
  const command = payload.requested_action?.identifier ?? "retry";
  return { by: payload.sender.login, command, run, wait: Number(wait), check: payload.check_run };
}

/** The start of a check run's external id, which ties its button to one wait of one run. */
export function bindingOf({ run, wait }: State): string {
  return `${run}:${wait?.id}`;
}

export function fitReport(markdown: string, url: string): string {
  return fit(markdown.split("\n\n"), MAX_REPORT, `[The full report](${url}) has the rest.`);
}

export async function offerButton(
  github: GitHub,
  { state, boardCommit }: { state: State; boardCommit: string },
  wait: Wait,
  button: Button,
): Promise<Posted> {
  const links = new Links(github.url, state, boardCommit);
  const { data } = await github.api.checks.create({
    ...github.repo,
    name: DECISION,
    head_sha: boardCommit,
    external_id: bindingOf(state),
    conclusion: "action_required",
    details_url: `${github.url}/issues/${threadOf(state)}`,
    output: { title: headline(state), summary: fitReport(waitComment(state, wait, links), links.board) },
    actions: [{ ...button }],
  });
  return { id: data.id, url: `${data.html_url}` };
}

/** Says what came of a click in place of the button. A gate's own check run is left to the gate. */
export async function retireButton({ api, repo }: GitHub, { check }: Click, title: string): Promise<void> {
  if (check.name !== DECISION) return;
  const output = { title, summary: "The status comment on the issue shows where the run stands." };
  await api.checks.update({ ...repo, check_run_id: check.id, conclusion: "neutral", output, actions: [] });
}

/** GitHub keeps no record of a click, so the App leaves one that only it can write. Returns the command's id. */
export async function recordApproval(
  { api, repo }: GitHub,
  click: Click,
  { number, name }: { number: number; name: string },
): Promise<string> {
  const { data } = await api.checks.create({
    ...repo,
    name: "dg/approval",
    head_sha: click.check.head_sha,
    external_id: `approval ${click.run} ${number} ${click.by}`,
    conclusion: "success",
    output: {
      title: `Approval of ${name}`,
      summary: `${code(click.by)} pressed Approve for ${name} of run ${click.run}.`,
    },
  });
  return `${CLICK}${data.id}`;
}

/** What that record says. Any workflow can make a check run as Actions, so one of those is no record. */
export async function recordedApproval(
  { api, repo }: GitHub,
  run: string,
  id: string,
): Promise<{ by?: string; at: string; command: Command } | null> {
  const check = await found(api.checks.get({ ...repo, check_run_id: Number(id.slice(CLICK.length)) }));
  const [kind, ofRun, plan, by] = `${check?.external_id}`.split(" ");
  if (!check?.app || check.app.slug === "github-actions" || kind !== "approval" || ofRun !== run) return null;
  return { by, at: `${check.completed_at}`, command: { name: "approve", plan: Number(plan) } };
}
