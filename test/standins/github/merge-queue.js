import { unmetChecks } from "./rules.js";
import { announce } from "./runs.js";
import { Refusal } from "./world.js";

/** Queues a pull request whose checks have passed, and returns its group's commit. It is squashed, so no ancestry shows. */
export function enqueue(world, actor, { number, title, pull: { head, base } }) {
  const { repository } = world;
  const unmet = unmetChecks(world, base.ref, head.sha);
  if (unmet.length) throw new Refusal(422, `Required status checks have not passed: ${unmet.join(", ")}`);
  const base_sha = repository.branch(base.ref);
  const tree_id = repository.testMerge(base_sha, head.sha);
  const message = `${title} (#${number})`;
  const head_sha = repository.writeCommit({
    tree: tree_id,
    parents: [base_sha],
    message,
    by: actor.login,
    signed: true,
  });
  const head_ref = `refs/heads/gh-readonly-queue/${base.ref}/pr-${number}-${base_sha}`;
  repository.git("update-ref", head_ref, head_sha);
  const head_commit = { id: head_sha, tree_id, message };
  const merge_group = { head_sha, head_ref, base_sha, base_ref: `refs/heads/${base.ref}`, head_commit };
  announce(world, actor, "merge_group", { action: "checks_requested", merge_group });
  return head_sha;
}
