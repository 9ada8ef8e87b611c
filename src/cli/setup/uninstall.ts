import { Problem } from "../../domain/problem.ts";
import { statusOf } from "../../github/client.ts";
import { applyChanges } from "../../install/disk.ts";
import { reasonOf } from "../../install/finding.ts";
import type { Hub } from "../../install/hub.ts";
import { planUninstall } from "../../install/plan.ts";
import { deleteRuleset, findRuleset, isFreePlan, RULESET, requiredGates } from "../../install/ruleset.ts";
import { EXIT } from "../exit.ts";
import { agrees, type Consent, changeLines, planLine, reachHub, requireConsent, type Session } from "./session.ts";

export interface UninstallOptions extends Consent {
  filesOnly?: boolean;
}

const WHY = "With the workflows gone, a rule that requires the gates would block every pull request.";

function refusal(cause: string, fix: string): Problem {
  return new Problem(
    "usage",
    `${cause} Nothing was changed.\n${WHY}`,
    `${fix}\nOr see to the rules yourself, and add --files-only.`,
  );
}

function refused(error: unknown): never {
  if (statusOf(error) === undefined) throw error;
  throw refusal(
    `The ruleset could not be removed: ${reasonOf(error)}.`,
    "Use an admin's token with Administration access.",
  );
}

/** The ruleset to remove, if there is one and nothing else requires a gate. */
async function rulesetOn(hub: Hub): Promise<number | undefined> {
  try {
    const id = await findRuleset(hub);
    const others = await requiredGates(hub, hub.defaultBranch, id);
    if (others.length === 0) return id;
    const cause = `A rule that dg init did not make requires ${others.join(", ")} on ${hub.defaultBranch}.`;
    throw refusal(cause, `Take them out at ${hub.url}/settings/rules or ${hub.url}/settings/branches`);
  } catch (error) {
    return isFreePlan(error) ? undefined : refused(error);
  }
}

export async function uninstall(session: Session, options: UninstallOptions): Promise<number> {
  const { terminal, installed, origin } = session;
  const changes = installed ? await planUninstall(session) : [];
  // The ruleset may outlive files that were deleted by hand, so it is looked for whenever that can be done.
  const hub = options.filesOnly || !origin || !(installed || origin.token) ? null : await reachHub(session);
  if (hub instanceof Problem) throw refusal(`The ruleset could not be looked for. ${hub.message}`, hub.fix);
  const ruleset = hub && (await rulesetOn(hub));
  if (!installed && !ruleset) {
    terminal.print("dg init has written nothing here, so there is nothing to remove.");
    return EXIT.done;
  }

  terminal.print(
    "Plan:",
    ...(ruleset ? [planLine("remove", `the ruleset "${RULESET}"`)] : []),
    ...changeLines(changes),
    "",
  );
  if (options.dryRun) {
    terminal.print("This was a dry run: nothing was changed.");
    return EXIT.done;
  }
  requireConsent(session, options);
  if (!(await agrees(session, options, "Go ahead?"))) {
    terminal.print("Nothing was changed.");
    return EXIT.needsYou;
  }
  if (hub && ruleset) {
    await deleteRuleset(hub, ruleset).catch(refused);
    terminal.print("Removed the ruleset.");
  }
  await applyChanges(session.root, changes);
  if (installed) terminal.print("Removed the files. Commit that (git add .github) and bring it to the default branch.");
  const app = installed?.app ? " the App's installation," : "";
  terminal.print(
    `These stay until you delete them:${app} the secret ANTHROPIC_API_KEY, the dg: labels and any dg/ branches.`,
  );
  return EXIT.done;
}
