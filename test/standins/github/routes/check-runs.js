// Check runs that are made through the API. Actions may make them too, as any App may.
import { progress } from "../ci.js";
import { authorize, checkText, invalid, notFound, Refusal } from "../world.js";

const ACTIONS = { id: 15_368, slug: "github-actions" };
/** The description says characters. Bytes are the stricter reading. */
const TEXT_LIMIT = 65_535;
const BUTTON_LIMITS = { label: 20, description: 40, identifier: 20 };

export function checkRunShape(world, check) {
  const { id, sha, name, app, appId, suite, conclusion, status, external_id = "", completed_at = null } = check;
  return {
    ...{ id, name, external_id, completed_at, head_sha: sha },
    url: `${world.url}/check-runs/${id}`,
    html_url: `${world.htmlUrl}/runs/${id}`,
    ...progress(conclusion),
    ...(!conclusion && status && { status }),
    output: { title: check.title ?? null, summary: check.summary ?? null, text: check.text ?? null },
    check_suite: { id: suite ?? world.idOf("suite", `${app} ${sha}`) },
    app: { id: appId, slug: app },
  };
}

function validate({ status, conclusion, details_url, output = {}, actions = [] }) {
  const refuse = (field, message) => invalid("CheckRun", field, message);
  if (status === "completed" && !conclusion) throw refuse("conclusion", "conclusion is missing");
  if (conclusion === "action_required" && !details_url) throw refuse("details_url", "details_url is missing");
  for (const field of ["summary", "text"])
    if (Buffer.byteLength(output[field] ?? "") > TEXT_LIMIT) throw refuse(field, `${field} is too long`);
  if (output.annotations?.length > 50) throw refuse("annotations", "No more than 50 annotations are allowed");
  for (const { title, message } of output.annotations ?? []) {
    checkText("Annotation", "title", title, 255);
    if (!message || Buffer.byteLength(message) > 65_536) throw refuse("annotations", "message is invalid");
  }
  if (actions.length > 3) throw refuse("actions", "No more than 3 actions are allowed");
  for (const action of actions)
    for (const [field, limit] of Object.entries(BUTTON_LIMITS))
      checkText("Action", field, action[field], limit, { required: true });
}

/** Annotations are only ever added to, and a conclusion is never taken back. */
function write(world, check, { output: { annotations = [], ...output } = {}, head_sha, ...fields }) {
  Object.assign(check, fields, output, { annotations: [...check.annotations, ...annotations] });
  if (fields.conclusion) check.completed_at = world.now();
  return checkRunShape(world, check);
}

function appOf(actor) {
  authorize(actor, "checks", "write");
  if (!actor.app && !actor.isJob) throw new Refusal(403, "You must authenticate via a GitHub App.");
  return actor.app ?? ACTIONS;
}

function checkFor(world, { params }) {
  const check = world.checks.find(({ id }) => id === Number(params.id));
  if (!check) throw notFound();
  return check;
}

export const checkRunRoutes = {
  "POST /check-runs"(world, { actor, body }) {
    const { id: appId, slug: app } = appOf(actor);
    const sha = body.head_sha;
    if (world.repository.commitOf(sha) !== sha) throw new Refusal(422, `No commit found for SHA: ${sha}`);
    validate(body);
    const check = { id: world.nextId(), sha, app, appId, status: "queued", conclusion: null };
    world.checks.push(Object.assign(check, { annotations: [], actions: [] }));
    return { status: 201, body: write(world, check, body) };
  },

  "PATCH /check-runs/:id"(world, request) {
    const check = checkFor(world, request);
    if (check.appId !== appOf(request.actor).id)
      throw new Refusal(403, "Invalid app_id: a check run can only be modified by the GitHub App that created it.");
    validate({ details_url: check.details_url, ...request.body });
    return { body: write(world, check, request.body) };
  },

  "GET /check-runs/:id"(world, request) {
    authorize(request.actor, "checks", "read");
    return { body: checkRunShape(world, checkFor(world, request)) };
  },
};
