// Rulesets, kept in `world.rulesets` as the API takes them, and what they forbid.
import picomatch from "picomatch";
import { latestStatuses } from "./routes/statuses.js";
import { Refusal, sameName } from "./world.js";

const PASSING = ["success", "neutral", "skipped"];
const ADMIN_ROLE = 5;

function covers(world, { target = "branch", enforcement, conditions }, branch) {
  const { include = [], exclude = [] } = conditions?.ref_name ?? {};
  const matches = (pattern) =>
    ({ "~ALL": true, "~DEFAULT_BRANCH": branch === world.defaultBranch })[pattern] ??
    picomatch.isMatch(`refs/heads/${branch}`, pattern, { dot: true });
  return target === "branch" && enforcement === "active" && include.some(matches) && !exclude.some(matches);
}

const spares = ({ bypass_actors = [] }, actor) =>
  actor?.role === "admin" &&
  bypass_actors.some(({ actor_type, actor_id }) => actor_type === "RepositoryRole" && actor_id === ADMIN_ROLE);

/** The rules on a branch, whether or not it exists. With `actor`, less those that it may bypass. */
export function rulesOn(world, branch, actor) {
  return world.rulesets
    .filter((ruleset) => covers(world, ruleset, branch) && !spares(ruleset, actor))
    .flatMap(({ id, rules }) => rules.map((rule) => ({ ...rule, ruleset_id: id })));
}

export const demandsSignatures = (world, branch, actor) =>
  rulesOn(world, branch, actor).some(({ type }) => type === "required_signatures");

/** The required checks that have not passed on a commit. A check and a status that share a name must both pass. */
export function unmetChecks(world, branch, sha, actor) {
  return rulesOn(world, branch, actor)
    .flatMap(({ parameters }) => parameters?.required_status_checks ?? [])
    .map(({ context }) => context)
    .filter((name) => {
      const status = latestStatuses(world, sha).find(({ context }) => sameName(context, name));
      const check = world.checks.findLast((each) => each.sha === sha && each.name === name);
      const results = [status?.state, check && String(check.conclusion)].filter(Boolean);
      return !results.length || !results.every((result) => PASSING.includes(result));
    });
}

export function enforceOnMerge(world, actor, { head, base }) {
  const violation = (text) => new Refusal(405, `Repository rule violations found\n\n${text}`);
  const unmet = unmetChecks(world, base.ref, head.sha, actor);
  if (unmet.length) throw violation(`Required status checks have not passed: ${unmet.join(", ")}`);
  if (!demandsSignatures(world, base.ref, actor)) return;
  const commits = world.repository.git("rev-list", `refs/heads/${base.ref}..${head.sha}`).split("\n");
  if (!commits.every((sha) => world.repository.isSigned(sha)))
    throw violation("Commits must have verified signatures.");
}
