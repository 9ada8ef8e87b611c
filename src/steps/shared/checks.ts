import type { CheckName } from "../../domain/flow.ts";
import { checksOf } from "../../pipeline/flows.ts";
import { COMMAND_CHECKS, commandFor } from "../../quality/commands.ts";
import type { StepContext } from "../step.ts";
import type { Section } from "./brief.ts";

export function isWanted({ state, settings }: StepContext, check: CheckName): boolean {
  return checksOf(state).includes(check) && !settings.quality.skip.includes(check);
}

/** What gate 5 will check, for an expert who can see to it first. */
export async function checksSection(context: StepContext): Promise<Section> {
  const { repository, state, settings } = context;
  const checks = COMMAND_CHECKS.filter((check) => isWanted(context, check));
  const commands = await Promise.all(
    checks.map((check) => commandFor(check, repository, state.head, settings.commands)),
  );
  const coverage =
    isWanted(context, "coverage") && `Tests must run ${settings.quality.coverage}% of the changed lines.`;
  return ["checks_that_your_work_must_not_break", [...commands, coverage].filter(Boolean)];
}
