import { NO_COMMIT } from "./repository.js";

/** A push event's own fields. Of the pushed commits it lists only the last, by its id. */
export function pushShape(world, actor, { ref, before, after }) {
  const [created, deleted] = [before === NO_COMMIT, after === NO_COMMIT];
  return {
    ref,
    before,
    after,
    created,
    deleted,
    forced: !created && !deleted && world.repository.ask("merge-base", before, after) !== before,
    base_ref: null,
    compare: `${world.htmlUrl}/compare/${before.slice(0, 12)}...${after.slice(0, 12)}`,
    commits: deleted ? [] : [{ id: after }],
    head_commit: deleted ? null : { id: after },
    pusher: { name: actor.login },
  };
}
