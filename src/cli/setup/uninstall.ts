import { KEYS } from "../../agent/providers/keys.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { statusOf } from "../../github/client.ts";
import { writeChanges } from "../../install/disk.ts";
import { reasonOf } from "../../install/finding.ts";
import type { GitHubRepository } from "../../install/github/repository.ts";
import { deleteRuleset, findRuleset, isFreePlan, RULESET, requiredGates } from "../../install/github/ruleset.ts";
import { planUninstall } from "../../install/plan.ts";
import { EXIT } from "../exit.ts";
import { type Consent, changeLines, confirmPlan, planLine, reachGitHub, type Session } from "./session.ts";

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
async function rulesetOn(github: GitHubRepository): Promise<number | undefined> {
  try {
    const id = await findRuleset(github);
    const others = await requiredGates(github, github.defaultBranch, id);
    if (others.length === 0) return id;
    const cause = `A rule that dg init did not make requires ${others.join(", ")} on ${github.defaultBranch}.`;
    throw refusal(cause, `Take them out at ${github.url}/settings/rules or ${github.url}/settings/branches`);
  } catch (error) {
    return isFreePlan(error) ? undefined : refused(error);
  }
}

export async function uninstall(session: Session, options: UninstallOptions): Promise<number> {
  const { terminal, installed, origin } = session;
  const changes = installed ? await planUninstall(session) : [];
  // The ruleset may outlive files that were deleted by hand, so it is looked for whenever that can be done.
  const github = options.filesOnly || !origin || !(installed || origin.token) ? null : await reachGitHub(session);
  if (github instanceof Problem) throw refusal(`The ruleset could not be looked for. ${github.message}`, github.fix);
  const ruleset = github && (await rulesetOn(github));
  if (!installed && !ruleset) {
    terminal.print("dg init has written nothing here, so there is nothing to remove.");
    return EXIT.done;
  }

  const plan = [...(ruleset ? [planLine("remove", `the ruleset "${RULESET}"`)] : []), ...changeLines(changes)];
  const stopped = await confirmPlan(session, options, plan);
  if (stopped !== undefined) return stopped;
  if (github && ruleset) {
    await deleteRuleset(github, ruleset).catch(refused);
    terminal.print("Removed the ruleset.");
  }
  await writeChanges(session.root, changes);
  if (installed) terminal.print("Removed the files. Commit that (git add .github) and bring it to the default branch.");
  const app = installed?.app ? " the App's installation," : "";
  terminal.print(
    `These stay until you delete them:${app} the secret ${KEYS.join(" or ")}, the dg: labels, any dg/ branches, and the refs under refs/dg/ (old boards, the memory and the day's spend), which git ls-remote origin 'refs/dg/*' lists.`,
  );
  return EXIT.done;
}
