import type { CheckName } from "../domain/flow.ts";
import { COMMAND_CHECKS, commandFor } from "../quality/commands.ts";
import { checkSecrets } from "../quality/secrets.ts";
import type { Change } from "../workspace/git/repository.ts";
import type { Section } from "./brief/brief.ts";
import { findingId } from "./judging/allowances.ts";
import type { Reason } from "./judging/reasons.ts";
import type { StepContext } from "./step.ts";

const SHOWN_SECRETS = 20;

export function isWanted({ state, settings }: StepContext, check: CheckName): boolean {
  return state.definition.checks.includes(check) && !settings.quality.skip.includes(check);
}

/** The secrets that an expert's changes add and nobody has waived. Gate 5 would find them only once they were pushed. */
export async function addedSecrets(
  context: StepContext,
  changes: Change[],
): Promise<{ files: string[]; reasons: Reason[] }> {
  const { repository, state } = context;
  const faults = isWanted(context, "secrets") ? (await checkSecrets(repository, changes)).faults : [];
  const open = faults
    .map((fault) => ({ ...fault, id: findingId(...(fault.identity ?? [])) }))
    .filter(({ id }) => !state.waivers.has(id));
  return {
    files: open.flatMap(({ files = [] }) => files),
    reasons: open.slice(0, SHOWN_SECRETS),
  };
}

/** What gate 5 will check, for an expert who can see to it first. */
export async function checksSection(context: StepContext): Promise<Section> {
  const { repository, state, settings } = context;
  const checks = COMMAND_CHECKS.filter((check) => isWanted(context, check));
  const commands = await Promise.all(
    checks.map((check) => commandFor(check, repository, state.head, settings.commands)),
  );
  const coverage =
    isWanted(context, "coverage") &&
    `Tests must run ${settings.quality.coverage}% of the changed lines. The harness measures that later.`;
  const found = checks.some((check, index) => commands[index] && !settings.commands[check]);
  const caveat =
    found && "One that cannot run here, or fails without your change, is not held against you. Do not report it.";
  return ["checks_that_your_work_must_not_break", [...commands, caveat, coverage].filter(Boolean)];
}
