import { randomBytes } from "node:crypto";

export const API_PATH = "/api/v3";
export const GRAPHQL_PATH = "/api/graphql";
export const BODY_LIMIT = 65_536;
const ACTIONS_BOT = "github-actions[bot]";
const SCOPES = ["actions", "checks", "contents", "deployments", "issues", "pull-requests", "statuses"];
const LEVELS = ["none", "read", "write"];
const ROLES = { admin: "admin", maintain: "write", write: "write", triage: "read", read: "read", none: "none" };

/** An answer other than success. */
export class Refusal extends Error {
  constructor(status, message, { errors, headers } = {}) {
    super(errors ? `${message}: ${JSON.stringify(errors)}` : message);
    this.status = status;
    this.body = { message, errors, documentation_url: "https://docs.github.com/rest", status: String(status) };
    this.headers = headers;
  }
}

export const notFound = () => new Refusal(404, "Not Found");

export const invalid = (resource, field, message) =>
  new Refusal(422, "Validation Failed", {
    errors: [{ resource, field, code: message ? "custom" : "invalid", message }],
  });

/** Refuses a field that is not text of at most `limit` characters, or is blank though required. */
export function checkText(resource, field, value, limit, { required = false } = {}) {
  const text = value ?? "";
  if (typeof text !== "string") throw invalid(resource, field);
  if (required && !text.trim()) throw invalid(resource, field, `${field} cannot be blank`);
  if ([...text].length > limit) throw invalid(resource, field, `${field} is too long (maximum is ${limit} characters)`);
}

export const sameName = (one, other) => one.toLowerCase() === other.toLowerCase();

export const can = (actor, scope, level) => LEVELS.indexOf(actor.permissions[scope]) >= LEVELS.indexOf(level);

export function authorize(actor, scope, level) {
  if (can(actor, scope, level)) return;
  throw new Refusal(
    403,
    `Resource not accessible by ${actor.isJob || actor.app ? "integration" : "personal access token"}`,
  );
}

export const everyScope = (level) => Object.fromEntries(SCOPES.map((scope) => [scope, level]));

/** All that the stand-in knows, but for what is in git. */
export class World {
  /** Issues and pull requests, which share their numbers. */
  issues = [];
  /** Their titles, in the order of their numbers. */
  milestones = [];
  statuses = [];
  runs = [];
  rulesets = [];
  /** What an admin sets in the browser. `protection` holds the checks that the default branch's classic rule requires. */
  settings = {
    labels: [],
    secrets: [],
    organizationSecrets: [],
    actionsEnabled: true,
    allowedActions: "all",
    freePlan: false,
    defaultToken: "read",
    protection: [],
  };
  /** Check runs of other Apps. Those of Actions follow from `runs`. */
  checks = [];
  effectListeners = new Set();
  disabledWorkflows = new Set();
  /** Texts by their signed path. */
  downloads = new Map();
  /** Where each public attachment is stored, by its path. */
  attachments = new Map();
  queue = [];
  requests = [];
  faults = [];
  interludes = [];
  tokens = new Map();
  quotas = new Map();
  refusedRefs = new Set();
  /** The names that branches have now, by those that they had. */
  renamed = new Map();
  /** An `author_association` that differs from what the person's access suggests, by login. */
  associations = {};
  /** The id of the newest workflow run that filtered lists know of. */
  indexedUpTo = Infinity;
  pushFaults = [];
  clockOffset = 0;
  archived = false;
  #names = new Map();
  // Real ids do not fit in 32 bits.
  #lastId = 5_000_000_000;

  constructor(options) {
    Object.assign(this, options);
    this.#lastId += this.site.worlds.length * 1_000_000;
    this.fullName = `${this.owner}/${this.name}`;
    this.apiUrl = this.serverUrl + API_PATH;
    this.url = `${this.apiUrl}/repos/${this.fullName}`;
    this.htmlUrl = `${this.serverUrl}/${this.fullName}`;
  }

  nextId() {
    return ++this.#lastId;
  }

  /** The lasting id of something that is known by name. */
  idOf(kind, name) {
    const key = `${kind} ${name.toLowerCase()}`;
    if (!this.#names.has(key)) this.#names.set(key, this.nextId());
    return this.#names.get(key);
  }

  seconds() {
    return Math.floor(Date.now() / 1000 + this.clockOffset);
  }

  now() {
    return new Date(this.seconds() * 1000).toISOString().replace(".000Z", "Z");
  }

  get pulls() {
    return this.issues.filter((issue) => issue.pull);
  }

  issue(number) {
    const issue = this.issues[Number(number) - 1];
    if (!issue || issue.gone === "transferred") throw notFound();
    if (issue.gone) throw new Refusal(410, "This issue was deleted");
    return issue;
  }

  /** Those that have been neither transferred nor deleted. */
  get present() {
    return this.issues.filter(({ gone }) => !gone);
  }

  pull(number) {
    const issue = this.issue(number);
    if (!issue.pull) throw notFound();
    return issue;
  }

  async reportEffect(effect) {
    for (const listener of [...this.effectListeners]) await listener(effect);
  }

  comment(id) {
    const comment = this.present.flatMap((issue) => issue.comments).find((each) => each.id === Number(id));
    if (!comment) throw notFound();
    return comment;
  }

  /** One of `users`, or any App's bot, whose login ends in `[bot]`. */
  person(name) {
    const login = Object.keys(this.users).find((user) => sameName(user, name)) ?? name;
    const role = this.users[login] ?? (login.endsWith("[bot]") ? "none" : null);
    if (!role) throw new Refusal(404, `${name} is not a user`);
    const access = ROLES[role];
    return { login, role, access, isJob: false, permissions: everyScope(access === "admin" ? "write" : access) };
  }

  job(permissions) {
    return { login: ACTIONS_BOT, isJob: true, permissions };
  }

  issueToken(actor) {
    const random = randomBytes(18).toString("hex");
    const token = actor.isJob ? `ghs_15368_${random}.${random}` : `ghp_${random}`;
    this.tokens.set(token, actor);
    return token;
  }
}
