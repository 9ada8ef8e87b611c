const LISTS = ["issues", "statuses", "runs", "checks", "queue"];

/** Returns the function that restores this moment. Git's later objects stay, but no ref leads to them. */
export function snapshotOf(world) {
  const { repository } = world;
  const refs = repository.refs();
  const disabled = [...world.disabledWorkflows];
  const saved = structuredClone(LISTS.map((name) => world[name]));
  return () => {
    repository.setRefs(refs);
    world.disabledWorkflows = new Set(disabled);
    world.tokens.clear();
    world.quotas.clear();
    // Others hold these lists, so each is refilled and not replaced.
    for (const [index, items] of structuredClone(saved).entries()) world[LISTS[index]].splice(0, Infinity, ...items);
    for (const run of world.runs.filter(({ status }) => status === "in_progress"))
      Object.assign(run, { status: "completed", conclusion: "cancelled" });
  };
}
