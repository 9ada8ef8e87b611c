import { createHmac, generateKeyPairSync, randomBytes, randomUUID } from "node:crypto";
import { checkRunShape } from "./routes/check-runs.js";
import { payloadOf } from "./runs.js";

/** Real delivery ids are too large for a double. */
const FIRST_DELIVERY = 3_800_000_000_000_000_001n;

export async function post(url, headers, body) {
  const began = performance.now();
  const status = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(10_000) }).then(
    (response) => response.text().then(() => response.status),
    () => 0,
  );
  return { status, ms: performance.now() - began };
}

/** A GitHub App, registered on a site from its manifest. Deliveries go to `url`, through `send`. */
export class GitHubApp {
  id = 424_242;
  slug = "dev-genius";
  secret = randomBytes(20).toString("hex");
  url = "";
  send = post;
  installations = [];
  /** The delivery log, oldest first. */
  deliveries = [];
  sending = new Set();
  /** How many of a new token's first requests get 401: so many to the API, and as many to git. */
  replicationLag = 0;
  refusals = new Map();

  constructor(site, manifest) {
    const encoding = { type: "pkcs1", format: "pem" };
    const options = { modulusLength: 2048, privateKeyEncoding: encoding, publicKeyEncoding: encoding };
    Object.assign(this, generateKeyPairSync("rsa", options), { site, manifest });
    site.app = this;
  }

  /** Installs it on repositories of one owner. `permissions` are those that the owner has accepted. */
  install(repositories, permissions = this.manifest.default_permissions) {
    const worlds = repositories.map((repository) => this.worldOf(repository));
    const installation = { id: 7_000 + this.installations.length, worlds, permissions, quotas: new Map() };
    this.installations.push(installation);
    return installation;
  }

  suspend(installation) {
    installation.suspendedAt = installation.worlds[0].now();
    for (const { tokens } of installation.worlds)
      for (const [token, actor] of tokens) if (actor.installation === installation) tokens.delete(token);
  }

  /** The answer to a request whose token has not yet reached the server. */
  notYetAccepted({ headers: { authorization = "" } }) {
    const [scheme, credentials = ""] = authorization.split(" ");
    const isGit = /^basic$/i.test(scheme);
    const token = isGit ? atob(credentials).split(":")[1] : credentials;
    const key = `${isGit} ${token}`;
    const refused = this.refusals.get(key) ?? 0;
    if (!token?.startsWith(`ghs_${this.id}_`) || refused >= this.replicationLag) return undefined;
    this.refusals.set(key, refused + 1);
    return isGit
      ? { status: 401, headers: { "www-authenticate": 'Basic realm="GitHub"' }, body: "Invalid username or token." }
      : { status: 401, headers: { "content-type": "application/json" }, body: '{"message":"Bad credentials"}' };
  }

  worldOf({ owner, name }) {
    return this.site.worlds.find(({ fullName }) => fullName === `${owner}/${name}`);
  }

  /** Delivers an event, if the App is installed there and has subscribed to it. What a job does is delivered too. */
  notify(world, actor, event, fields) {
    const installation = this.installations.find(({ worlds, suspendedAt }) => worlds.includes(world) && !suspendedAt);
    if (!installation || !this.manifest.default_events.includes(event)) return null;
    const payload = payloadOf(world, actor, event, { ...fields, installation: { id: installation.id } });
    this.latest = { guid: randomUUID(), event, payload };
    return this.deliver(this.latest, false);
  }

  /** Sends it, once: GitHub does not try again. Returns its entry in the log. */
  deliver({ guid, event, payload }, redelivery = true) {
    const body = JSON.stringify(payload);
    const delivered_at = this.site.worlds[0].now();
    const sent = this.send(this.url, this.headersFor(event, body, guid), body).then((answer) => {
      const id = FIRST_DELIVERY + BigInt(this.deliveries.length);
      this.deliveries.push({ id, guid, event, payload, redelivery, delivered_at, ...answer });
      this.sending.delete(sent);
      return this.deliveries.at(-1);
    });
    this.sending.add(sent);
    return sent;
  }

  headersFor(event, body, guid = randomUUID()) {
    return {
      "content-type": "application/json",
      "user-agent": "GitHub-Hookshot/0000000",
      "x-github-event": event,
      "x-github-delivery": guid,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.secret).update(body).digest("hex")}`,
    };
  }

  /** The App's check runs in a repository, oldest first, with their annotations and buttons. */
  checkRuns(repository) {
    return this.worldOf(repository).checks.filter(({ app }) => app === this.slug);
  }

  /** Presses a button. `check` may be a copy from a page that was loaded earlier. */
  click(repository, check, label, by = "maintainer") {
    const world = this.worldOf(repository);
    const button = check.conclusion && check.actions.find((action) => action.label === label);
    if (!button) throw new Error(`The check run ${check.name} shows no button ${label}`);
    const fields = { check_run: checkRunShape(world, check), requested_action: { identifier: button.identifier } };
    return this.notify(world, world.person(by), "check_run", { action: "requested_action", ...fields });
  }

  /** Follows GitHub's own Re-run link, which a check run has once it has ended. */
  rerun(repository, check, by = "maintainer") {
    const world = this.worldOf(repository);
    if (!check.conclusion) throw new Error(`The check run ${check.name} has not ended`);
    const payload = { action: "rerequested", check_run: checkRunShape(world, check) };
    return this.notify(world, world.person(by), "check_run", payload);
  }
}
