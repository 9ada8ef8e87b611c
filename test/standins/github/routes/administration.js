import { rulesOn } from "../rules.js";
import { labelShape } from "../shapes.js";
import { authorize, checkText, invalid, notFound, Refusal, sameName } from "../world.js";

function authorizeAdmin(actor) {
  if (actor.role !== "admin") throw new Refusal(403, "Must have admin rights to Repository.");
}

function requirePlan({ settings }) {
  if (settings.freePlan)
    throw new Refusal(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.");
}

const rulesetShape = (world, { id, name, target, enforcement }) => ({
  ...{ id, name, target, enforcement },
  source_type: "Repository",
  source: world.fullName,
});

const stamped = (world, fields) => ({ ...fields, created_at: world.now(), updated_at: world.now() });

function listOf(world, { actor, page }, key, items) {
  authorizeAdmin(actor);
  return { body: { total_count: items.length, [key]: page(items).map((item) => stamped(world, item)) } };
}

const named = (names) => names.map((name) => ({ name }));

export const administrationRoutes = {
  "GET /labels"(world, { actor, page }) {
    authorize(actor, "issues", "read");
    return { body: page(world.settings.labels).map((label) => ({ ...labelShape(world, label.name), ...label })) };
  },

  "POST /labels"(world, { actor, body: { name, color, description } }) {
    authorize(actor, "issues", "write");
    checkText("Label", "name", name, 50, { required: true });
    checkText("Label", "description", description, 100);
    if (!/^[\da-f]{6}$/i.test(color)) throw invalid("Label", "color");
    if (world.settings.labels.some((label) => sameName(label.name, name))) throw invalid("Label", "name");
    world.settings.labels.push({ name, color, description });
    return { status: 201, body: { ...labelShape(world, name), color, description } };
  },

  "GET /rulesets"(world, { page }) {
    requirePlan(world);
    return { body: page(world.rulesets).map((ruleset) => rulesetShape(world, ruleset)) };
  },

  "POST /rulesets"(world, { actor, body }) {
    requirePlan(world);
    authorizeAdmin(actor);
    if (world.rulesets.some(({ name }) => name === body.name)) throw invalid("Ruleset", "name", "Name must be unique");
    const ruleset = { ...body, id: world.nextId() };
    world.rulesets.push(ruleset);
    return { status: 201, body: rulesetShape(world, ruleset) };
  },

  "DELETE /rulesets/:id"(world, { actor, params }) {
    authorizeAdmin(actor);
    const index = world.rulesets.findIndex(({ id }) => id === Number(params.id));
    if (index < 0) throw notFound();
    world.rulesets.splice(index, 1);
    return { status: 204 };
  },

  "GET /rules/branches/*branch"(world, { params, page }) {
    requirePlan(world);
    return { body: page(rulesOn(world, params.branch)) };
  },

  "GET /branches/*name"(world, { actor, params: { name } }) {
    authorize(actor, "contents", "read");
    const sha = world.repository.branch(name);
    if (!sha && world.renamed.has(name))
      return { status: 301, headers: { location: `${world.url}/branches/${world.renamed.get(name)}` } };
    if (!sha) throw new Refusal(404, "Branch not found");
    const contexts = name === world.defaultBranch ? world.settings.protection : [];
    const enabled = contexts.length > 0;
    const checks = contexts.map((context) => ({ context, app_id: null }));
    const protection = { enabled, required_status_checks: { contexts, checks } };
    return { body: { name, commit: { sha }, protected: enabled, protection } };
  },

  "GET /actions/permissions"(world, { actor }) {
    authorizeAdmin(actor);
    return { body: { enabled: world.settings.actionsEnabled, allowed_actions: world.settings.allowedActions } };
  },

  "GET /actions/permissions/workflow"(world, { actor }) {
    authorizeAdmin(actor);
    return {
      body: {
        default_workflow_permissions: world.settings.defaultToken,
        can_approve_pull_request_reviews: world.allowPullRequests,
      },
    };
  },

  "PUT /actions/permissions/workflow"(world, { actor, body }) {
    authorizeAdmin(actor);
    world.settings.defaultToken = body.default_workflow_permissions ?? world.settings.defaultToken;
    world.allowPullRequests = body.can_approve_pull_request_reviews ?? world.allowPullRequests;
    return { status: 204 };
  },

  "GET /actions/secrets": (world, request) => listOf(world, request, "secrets", named(world.settings.secrets)),

  "GET /actions/organization-secrets": (world, request) =>
    listOf(world, request, "secrets", named(world.settings.organizationSecrets)),
};
