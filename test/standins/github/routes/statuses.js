import { userShape } from "../shapes.js";
import { authorize, checkText, invalid, Refusal, sameName } from "../world.js";

const STATES = ["error", "failure", "pending", "success"];
const DESCRIPTION_LIMIT = 140;
const CONTEXT_LIMIT = 255;
const STATUS_LIMIT = 1000;

const statusesOf = (world, sha) => world.statuses.filter((entry) => entry.sha === sha).map((entry) => entry.status);

export function latestStatuses(world, sha) {
  return [...new Map(statusesOf(world, sha).map((status) => [status.context.toLowerCase(), status])).values()];
}

function commitFor(world, { actor, params }) {
  authorize(actor, "statuses", "read");
  const sha = world.repository.commitOf(params.ref);
  if (!sha) throw new Refusal(404, "Ref not found");
  return sha;
}

function combinedState(statuses) {
  const has = (state) => statuses.some((status) => status.state === state);
  if (has("error") || has("failure")) return "failure";
  return has("pending") || !statuses.length ? "pending" : "success";
}

export const statusRoutes = {
  "POST /statuses/:sha"(world, { actor, params: { sha }, body }) {
    authorize(actor, "statuses", "write");
    const { state, context = "default", description = null, target_url = null } = body;
    if (world.repository.commitOf(sha) !== sha) throw new Refusal(422, `No commit found for SHA: ${sha}`);
    if (!STATES.includes(state)) throw invalid("Status", "state", "state is not included in the list");
    checkText("Status", "context", context, CONTEXT_LIMIT, { required: true });
    checkText("Status", "description", description, DESCRIPTION_LIMIT);
    for (const [field, text] of Object.entries({ context, description })) {
      if (/[\u{10000}-\u{10ffff}]/u.test(text))
        throw invalid("Status", field, `${field} doesn't accept 4-byte Unicode`);
    }
    if (target_url && !/^https?:\/\//.test(target_url)) {
      throw invalid("Status", "target_url", "target_url must use http(s) scheme");
    }
    if (statusesOf(world, sha).filter((status) => sameName(status.context, context)).length >= STATUS_LIMIT) {
      throw invalid("Status", "context", "This SHA and context has reached the maximum number of statuses.");
    }
    const now = world.now();
    const status = { id: world.nextId(), state, context, description, target_url, created_at: now, updated_at: now };
    status.creator = userShape(world, actor.login);
    world.statuses.push({ sha, status });
    return { status: 201, body: status };
  },

  "GET /commits/*ref/statuses": (world, request) => ({
    body: request.page(statusesOf(world, commitFor(world, request)).reverse()),
  }),

  "GET /commits/*ref/status"(world, request) {
    const sha = commitFor(world, request);
    const latest = latestStatuses(world, sha);
    // The combined status does not say who set each one.
    const statuses = request.page(latest).map(({ creator, ...status }) => status);
    return { body: { state: combinedState(latest), sha, total_count: latest.length, statuses } };
  },
};
