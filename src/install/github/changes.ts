import { statusOf } from "../../github/client.ts";
import { attempt, reasonOf } from "../finding.ts";
import type { Installed } from "../record.ts";
import { createLabels, missingLabels } from "./labels.ts";
import { checkDeployed, FREE_PLAN, type GitHubRepository, tokensMayWrite } from "./repository.ts";
import { createRuleset, findRuleset, GATE_CONTEXTS, isFreePlan, RULESET, requiredGates } from "./ruleset.ts";

/** Something that init can do on GitHub, once the person agrees. */
export interface GitHubChange {
  /** Completes "Create ...". */
  what: string;
  consequence?: string;
  /** Says what it did. */
  apply(): Promise<string>;
}

/** A change, or what the person must do or know in its place. Empty when it is done already. */
export interface Planned {
  change?: GitHubChange;
  toDo?: string;
  note?: string;
}

async function unlessRefused(what: string, plan: () => Promise<Planned>): Promise<Planned> {
  try {
    return await plan();
  } catch (error) {
    if (isFreePlan(error)) return { note: `${FREE_PLAN}, so the gates will show here but block no merge.` };
    if (statusOf(error) === undefined) throw error;
    return { toDo: `Run dg init again to create ${what}. GitHub answered: ${reasonOf(error)}.` };
  }
}

export function planLabels(github: GitHubRepository): Promise<Planned> {
  return unlessRefused("the labels", async () => {
    const labels = await missingLabels(github);
    if (labels.length === 0) return {};
    if (!github.mayWrite) return { toDo: "Run dg init with a token that has write access, to create the labels." };
    const what = `the labels ${labels.map(({ name }) => name).join(", ")}`;
    return { change: { what, apply: () => createLabels(github, labels).then(() => "Created the labels.") } };
  });
}

/**
 * CI runs a pull request's code, which could post the gates' results with a token that can write. Taking that away can
 * break the repository's other workflows, so it is only advice unless a person will be asked.
 */
export function planReadOnlyTokens(github: GitHubRepository, asksPerson: boolean): Promise<Planned> {
  const what = "a read-only default for workflows' tokens";
  return unlessRefused(what, async () => {
    if (!(await tokensMayWrite(github))) return {};
    if (!asksPerson) {
      return {
        toDo: `Make workflows' tokens read-only by default, so that no pull request's CI can post the gates' results. First see that each workflow that writes names its permissions. Then run dg init in a terminal without --yes, or go to ${github.url}/settings/actions`,
      };
    }
    const consequence = `No pull request's CI can then post the gates' results unasked. A workflow that writes must name its permissions; to undo this, go to ${github.url}/settings/actions`;
    const apply = async (): Promise<string> => {
      const { actions } = github.api;
      const { data } = await actions.getGithubActionsDefaultWorkflowPermissionsRepository(github.repo);
      await actions.setGithubActionsDefaultWorkflowPermissionsRepository({
        ...github.repo,
        ...data,
        default_workflow_permissions: "read",
      });
      return "Made workflows' tokens read-only by default.";
    };
    return { change: { what, consequence, apply } };
  });
}

/** `installed` is null while init has files to change. `answerOpenPulls` returns how many are open. */
export function planRuleset(
  github: GitHubRepository,
  installed: Installed | null,
  answerOpenPulls: () => Promise<number>,
): Promise<Planned> {
  const { defaultBranch } = github;
  return unlessRefused("the ruleset", async () => {
    if (await findRuleset(github)) return {};
    if ((await requiredGates(github, defaultBranch)).length === GATE_CONTEXTS.length) return {};
    const again = `run dg init again${github.isAdmin ? "" : " with an admin's token"} to require the nine gates`;
    // Until the workflows can report, a rule would hold up every pull request, starting with the one that adds them.
    if (!installed) return { toDo: `Once that is on ${defaultBranch}, ${again}.` };
    const deployed = await attempt(() => checkDeployed(github, installed));
    if (deployed.state !== "ok") return { toDo: `${deployed.text} ${deployed.fix.replace(/\.$/, "")}; then ${again}.` };
    if (!github.isAdmin) return { toDo: `Have an admin run dg init, to require the nine gates on ${defaultBranch}.` };
    return {
      change: {
        what: `the ruleset "${RULESET}", which requires the nine gates on ${defaultBranch}`,
        consequence: `Admins can bypass it; everyone else reaches ${defaultBranch} by pull request. Open ones get their results first.${installed.app ? " The App must be running." : ""}`,
        async apply() {
          const open = await answerOpenPulls();
          await createRuleset(github);
          return `Created the ruleset.${open > 0 ? ` Pull requests that were open: ${open}.` : ""}`;
        },
      },
    };
  });
}
