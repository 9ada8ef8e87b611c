import { Problem } from "../../domain/errors/problem.ts";
import { FALSE_REFUSAL, NAME_CLASH } from "../../workspace/git/remote.ts";

export const UNSIGNED = /must have (verified|valid) signatures/i;

const WORKFLOW = /workflows?\W? permission|create or update workflow/i;

const FIXES: [RegExp, string][] = [
  [FALSE_REFUSAL, "That is a fault at GitHub, which lasted some minutes. Retry later."],
  [
    UNSIGNED,
    "The run began before signatures were required, or the rule is not in a ruleset. Exempt dg/work/**/* from it and retry; or set signCommits: true, cancel, and start again.",
  ],
  [
    NAME_CLASH,
    "A branch named dg, dg/work or dg/board stands in the way of the branches below that name. Rename it, as in: git branch -m dg dg-old",
  ],
  [/checked out/, "The branch is checked out. Switch to another, then retry."],
  [
    WORKFLOW,
    "A job's token may push a workflow file only as another branch has it. Merge the base into the work branch yourself and push it, as a pull request's Update branch does, then retry. If there is no work branch yet, sync.",
  ],
  [/error: 403|Permission to .* denied/, "The workflows need contents: write."],
];
const RULESET = "In Settings > Rules > Rulesets (or Settings > Branches), exempt dg/**/* from the rule named above.";

/** A refused push, with the remedy that fits git's `reason`. */
export function refused(message: string, reason: string): Problem {
  return new Problem("push", message, FIXES.find(([pattern]) => pattern.test(reason))?.[1] ?? RULESET, reason);
}

export function refusedForWorkflow(reason: string): boolean {
  return WORKFLOW.test(reason);
}

export function refusedForSecret(reason: string): boolean {
  return /GH009|push protection|cannot contain secrets/i.test(reason);
}

export class SecretRefused extends Problem {
  constructor() {
    super(
      "push",
      "GitHub's push protection found something that looks like a secret.",
      "Use values that plainly are not real credentials.",
    );
  }
}
