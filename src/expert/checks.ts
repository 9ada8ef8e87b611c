import type { CheckName } from "../domain/flow.ts";
import { type Check, CommandChecks, checksOf, textOf } from "../quality/commands.ts";
import { checkSecrets } from "../quality/secrets.ts";
import type { Testbed } from "../testing/testbed.ts";
import type { Change } from "../workspace/git/repository.ts";
import type { Section } from "./brief/brief.ts";
import { findingId } from "./judging/allowances.ts";
import type { Reason } from "./judging/reasons.ts";
import type { StepContext } from "./step.ts";

const SHOWN_SECRETS = 20;
const WHO_DOES_IT = "the harness formats and generates before it commits, so leave other files to it";
const QUICK_SECONDS = 60;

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

export function commandChecksFor({ repository, state, settings }: StepContext, testbed: Testbed): CommandChecks {
  // What a person's own commits fail is not the run's to mend unasked.
  const before = state.adopted ? { base: state.adopted.head, isUntried: true } : { base: state.base.sha };
  return new CommandChecks({ testbed, repository, ...before }, settings.conventions);
}

/** What gate 5 would hold against a tree, as far as that is quickly seen. A build seldom is. */
export async function quickFaults(context: StepContext, checks: CommandChecks, tree: string): Promise<string[]> {
  const wanted = checks.all.filter(({ kind }) => kind !== "build" && isWanted(context, kind));
  return (await checks.quickFaults(wanted, tree, QUICK_SECONDS))
    .filter(({ identity = [] }) => !context.state.waivers.has(findingId(...identity)))
    .map(({ text }) => text);
}

/** What gate 5 will check, for an expert who can see to it first. */
export function checksSection(context: StepContext, testbed: Testbed): Section {
  const { settings } = context;
  const all = checksOf(testbed.recipe, settings.conventions).filter(({ kind }) => isWanted(context, kind));
  const isDone = ({ kind }: Check): boolean =>
    (kind === "format" || kind === "generate") && settings.conventions[kind] !== "none";
  const commands = all.map((check) => `${textOf(check)}${isDone(check) ? `  # ${WHO_DOES_IT}` : ""}`);
  const coverage =
    isWanted(context, "coverage") &&
    `Tests must run ${settings.quality.coverage}% of the changed lines. The harness measures that later.`;
  const found = all.some(({ source }) => source.kind !== "settings");
  const caveat =
    found && "One that cannot run here, or fails without your change, is not held against you. Do not report it.";
  return ["checks_that_your_work_must_not_break", [...commands, caveat, coverage].filter(Boolean)];
}
