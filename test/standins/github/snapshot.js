const LISTS = ["issues", "statuses", "runs", "checks", "queue", "rulesets"];

/** Returns the function that restores this moment. Git's later objects stay, but no ref leads to them. */
export function snapshotOf(world) {
  const { repository, defaultBranch } = world;
  const refs = repository.refs();
  const [disabled, renamed] = [[...world.disabledWorkflows], [...world.renamed]];
  const saved = structuredClone(LISTS.map((name) => world[name]));
  return () => {
    if (world.defaultBranch !== defaultBranch) repository.git("symbolic-ref", "HEAD", `refs/heads/${defaultBranch}`);
    repository.setRefs(refs);
    repository.defaultBranch = defaultBranch;
    Object.assign(world, { defaultBranch, disabledWorkflows: new Set(disabled), renamed: new Map(renamed) });
    // An App's tokens outlive any job.
    for (const [token, { installation }] of world.tokens) if (!installation) world.tokens.delete(token);
    world.quotas.clear();
    // Others hold these lists, so each is refilled and not replaced.
    for (const [index, items] of structuredClone(saved).entries()) world[LISTS[index]].splice(0, Infinity, ...items);
    for (const run of world.runs.filter(({ status }) => status === "in_progress"))
      Object.assign(run, { status: "completed", conclusion: "cancelled" });
  };
}
