import { readFileSync } from "node:fs";
import { join } from "node:path";

const GATES = "0-codebase 1-plan 2-architecture 3-docs 4-tdd 5-verify 6-review 7-rescan 8-finish".split(" ");

export const CONTEXTS = GATES.map((gate) => `dg/${gate}`);
export const SETTINGS = ".github/dev-genius.yml";
export const VERIFY = ".github/workflows/dev-genius-verify.yml";
export const NOT_CHECKED = "success: not a Dev-Genius change: not checked";

const workflow = (name) => ({
  [`.github/workflows/${name}`]: readFileSync(join(import.meta.dirname, "../../workflows", name), "utf8"),
});
export const ANSWERING = workflow("dev-genius-checks.yml");
export const VERIFYING = { [SETTINGS]: "otherPullRequests: verify\n", ...workflow("dev-genius-verify.yml") };

export const REQUIRE_GATES = {
  type: "required_status_checks",
  parameters: {
    strict_required_status_checks_policy: false,
    required_status_checks: CONTEXTS.map((context) => ({ context })),
  },
};

export const headOf = (github, { number }) => github.pulls.find((pull) => pull.number === number).head.sha;

/** What all nine gates say on a commit or a pull request's head. If they differ, or some are missing, each of them. */
export function gatesOn(github, subject) {
  const shown = github
    .statuses(subject.number ? headOf(github, subject) : subject)
    .map(({ state, description }) => `${state}: ${description}`);
  return shown.length === GATES.length && new Set(shown).size === 1 ? shown[0] : shown;
}
