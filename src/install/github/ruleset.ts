import { GATES, statusContext } from "../../domain/gate.ts";
import { found, type GitHub, statusOf } from "../../github/client.ts";

export const RULESET = "Dev-Genius gates";
export const GATE_CONTEXTS = GATES.map(statusContext);

/** GitHub's id for the repository role Admin. */
const ADMINS = 5;

/** A private repository on the Free plan has no rulesets, and says so with a 403. */
export function isFreePlan(error: unknown): boolean {
  return statusOf(error) === 403 && /Upgrade to GitHub/i.test((error as Error).message);
}

/** The id of the ruleset that init creates. */
export async function findRuleset({ api, repo }: GitHub): Promise<number | undefined> {
  const all = await api.paginate(api.repos.getRepoRulesets, { ...repo, includes_parents: false, per_page: 100 });
  return all.find(({ name }) => name === RULESET)?.id;
}

/** No source is named for a result: the Action, the App and `dg` each write some. */
export async function createRuleset({ api, repo }: GitHub): Promise<void> {
  await api.repos.createRepoRuleset({
    ...repo,
    name: RULESET,
    target: "branch",
    enforcement: "active",
    bypass_actors: [{ actor_type: "RepositoryRole", actor_id: ADMINS, bypass_mode: "always" }],
    conditions: { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } },
    rules: [
      {
        type: "required_status_checks",
        parameters: {
          strict_required_status_checks_policy: false,
          required_status_checks: GATE_CONTEXTS.map((context) => ({ context })),
        },
      },
    ],
  });
}

export async function deleteRuleset({ api, repo }: GitHub, id: number): Promise<void> {
  await api.repos.deleteRepoRuleset({ ...repo, ruleset_id: id });
}

/** The gates that a branch requires, by classic protection or by any ruleset but `except`. */
export async function requiredGates({ api, repo }: GitHub, branch: string, except?: number): Promise<string[]> {
  const rules = await api.paginate(api.repos.getBranchRules, { ...repo, branch, per_page: 100 });
  const byRules = rules.flatMap((rule) =>
    rule.type === "required_status_checks" && (except === undefined || rule.ruleset_id !== except)
      ? (rule.parameters?.required_status_checks ?? []).map(({ context }) => context)
      : [],
  );
  const protection = (await found(api.repos.getBranch({ ...repo, branch })))?.protection;
  const required = [...byRules, ...(protection?.required_status_checks?.contexts ?? [])];
  return GATE_CONTEXTS.filter((gate) => required.some((context) => context.toLowerCase() === gate));
}
