import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { gunzipSync, inflateSync } from "node:zlib";
import { cleanEnv } from "../../support/repos.js";
import { followPushes } from "./pulls.js";
import { NO_COMMIT } from "./repository.js";
import { demandsSignatures } from "./rules.js";
import { can } from "./world.js";

const ROUTE = /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/;
const SERVICES = ["git-upload-pack", "git-receive-pack"];
const FLUSH = "0000";

/** What git says it can do, which is the same every time. */
const capabilities = {};

const plain = (status, body, headers) => ({ status, body, headers: { "content-type": "text/plain", ...headers } });

/** Git's smart HTTP protocol, behind GitHub's checks. */
export async function serveGit(world, request, body) {
  const url = new URL(request.url, world.serverUrl);
  const [, fullName, endpoint] = ROUTE.exec(url.pathname) ?? [];
  if (!endpoint) return plain(404, "Not Found");
  const [, credentials = ""] = /^basic (.+)$/i.exec(request.headers.authorization ?? "") ?? [];
  const [, token] = Buffer.from(credentials, "base64").toString().split(":");
  const actor = world.tokens.get(token);
  if (!actor) return plain(401, "Invalid username or token.", { "www-authenticate": 'Basic realm="GitHub"' });
  if (fullName !== world.fullName || !can(actor, "contents", "read")) return plain(404, "Repository not found.");
  const isPush = endpoint === "git-receive-pack";
  if ((isPush || url.searchParams.get("service") === "git-receive-pack") && !can(actor, "contents", "write")) {
    return plain(403, `Permission to ${world.fullName}.git denied to ${actor.login}.`);
  }

  if (isPush && world.archived) return plain(403, "This repository was archived so it is read-only.");
  const fault = isPush && world.pushFaults.shift();
  if (fault === "outage") return plain(503, "Service Unavailable");

  const text = (request.headers["content-encoding"] === "gzip" ? gunzipSync(body) : body).toString("latin1");
  // Git's protocol version 2 hands out any object, whatever the settings say.
  const wants = isPush ? [] : [...text.matchAll(/want ([\da-f]{40})/g)].map(([, sha]) => sha);
  if (wants.length && world.repository.anyUnreachable(wants)) {
    const headers = { "content-type": "application/x-git-upload-pack-result" };
    return { status: 200, headers, body: pack([`ERR upload-pack: not our ref ${wants.join(" ")}`]) };
  }

  const service = endpoint === "info/refs" ? url.searchParams.get("service") : endpoint;
  if (!SERVICES.includes(service)) return plain(403, "Please upgrade your git client.");
  const protocol = request.headers["git-protocol"] ?? "";
  if (endpoint === "info/refs") return advertise(world.repository, service, protocol);
  const run = isPush ? receivePack : text.includes("command=ls-refs") ? listRefs : sendPack;
  const rules = {
    REFUSED_REFS: [...world.refusedRefs].join(" "),
    SIGNED_REFS: isPush ? signedRefs(world, actor, text) : "",
    FAULT: fault || "",
  };
  const output = await run(world.repository, service, [], Buffer.from(text, "latin1"), {
    ...rules,
    GIT_PROTOCOL: protocol,
    IS_JOB: String(actor.isJob || Boolean(actor.app)),
    isPlain: isPush && !Object.values(rules).some(Boolean) && onlyExtendsBoard(text),
    RULES_URL: `${world.htmlUrl}/rules`,
  });
  const answer = { status: 200, headers: { "content-type": `application/x-${service}-result` }, body: output };
  if (!isPush) return answer;
  const updates = updatesOf(text).filter(({ ref }) => answer.body.includes(`ok ${ref}\n`, "latin1"));
  followPushes(world, actor, updates);
  if (actor.isJob && updates.length) {
    await world.reportEffect({ kind: "push", token, description: `push ${updates.map(({ ref }) => ref).join(" ")}` });
  }
  return { ...answer, body: withGitHubReasons(answer.body) };
}

/** One more commit on a board, as most pushes are. It joins no history that has a workflow, so the hook has nothing to judge. */
function onlyExtendsBoard(request) {
  const commands = unpack(request).filter((line) => !line.startsWith("shallow "));
  const [, before, after] = /^(\w+) (\w+) refs\/heads\/dg\/board\//m.exec(commands.join("\n")) ?? [];
  // The pack begins with that commit, whose header takes two bytes.
  const [head] = /PACK.{8}[\x90-\x9f][^\x80-\xff](.+)/s.exec(request)?.slice(1) ?? [];
  if (!after || !head || !commands.every((line) => line.includes(` ${after} `))) return false;
  return `${inflateSync(Buffer.from(head, "latin1"))}`.match(/^parent .*/gm)?.join() === `parent ${before}`;
}

function signedRefs(world, actor, request) {
  return unpack(request)
    .flatMap((line) => /^\w+ \w+ refs\/heads\/([^\0\n]+)/.exec(line)?.[1] ?? [])
    .filter((branch) => demandsSignatures(world, branch, actor))
    .map((branch) => `refs/heads/${branch}`)
    .join(" ");
}

function updatesOf(request) {
  return unpack(request).flatMap(
    (line) => /^(?<before>[\da-f]{40}) (?<after>[\da-f]{40}) (?<ref>[^\0\n]+)/.exec(line)?.groups ?? [],
  );
}

// Half of a job's requests only list refs. Those are answered from the files, which is far cheaper than starting git.

async function advertise(repository, service, protocol) {
  const ask = () => runService(repository, service, ["--advertise-refs"], "", { GIT_PROTOCOL: protocol });
  const answer = (body) => ({
    status: 200,
    headers: { "content-type": `application/x-${service}-advertisement` },
    body,
  });
  const greeting = Buffer.from(pack([`# service=${service}\n`]));
  if (service === "git-upload-pack") {
    if (!protocol.includes("version=2")) return answer(Buffer.concat([greeting, await ask()]));
    capabilities.fetch ??= await ask();
    return answer(capabilities.fetch);
  }
  capabilities.push ??= /\0.*/.exec(await ask())[0];
  const refs = refLines(repository, (ref) => !ref.startsWith("refs/pull/"));
  const [first = `${NO_COMMIT} capabilities^{}`, ...rest] = refs;
  return answer(Buffer.concat([greeting, packLines([first + capabilities.push, ...rest])]));
}

/** Every job fetches the base anew, and what is sent for a commit never changes, but for its tags. */
function sendPack(repository, service, flags, input, variables) {
  const send = () => runService(repository, service, flags, input, variables);
  const text = input.toString("latin1");
  const base = repository.branch(repository.defaultBranch);
  const isForBase = text.match(/want \w+/g)?.join() === `want ${base}` && !text.includes("include-tag");
  return isForBase ? repository.once(text, send) : send();
}

function listRefs(repository, service, flags, input, variables) {
  const prefixes = [...input.toString().matchAll(/ref-prefix (.+)\n/g)].map(([, prefix]) => prefix);
  const wanted = (ref) => prefixes.length === 0 || prefixes.some((prefix) => ref.startsWith(prefix));
  const lines = refLines(repository, wanted);
  // Only git can say where these lead.
  const needsGit = wanted("HEAD") || lines.some((line) => line.includes(" refs/tags/"));
  return needsGit ? runService(repository, service, flags, input, variables) : packLines(lines);
}

function refLines(repository, wanted) {
  const refs = repository.refs();
  return [...refs.keys()]
    .filter(wanted)
    .sort()
    .map((ref) => `${refs.get(ref)} ${ref}`);
}

const packLines = (lines) =>
  Buffer.from(pack(lines.map((line) => `${Buffer.from(line).toString("latin1")}\n`)), "latin1");

/** Pushes take turns. For a plain one git only checks and stores the objects, which takes one process and not four. */
function receivePack(repository, service, flags, input, { isPlain, ...variables }) {
  const text = input.toString("latin1");
  const updates = updatesOf(text);
  const holds = () => {
    const refs = repository.refs();
    return updates.every(({ ref, before }) => refs.get(ref) === before);
  };
  return repository.inTurn(async () => {
    const objects = input.subarray(pack(unpack(text)).length);
    if (!(isPlain && holds() && (await repository.store(objects)) && holds()))
      return runService(repository, service, flags, input, variables);
    for (const { ref, after } of updates) repository.moveRef(ref, after);
    return Buffer.from(pack([`\x01${pack(["unpack ok\n", ...updates.map(({ ref }) => `ok ${ref}\n`)])}`]), "latin1");
  });
}

function runService(repository, service, flags, input, { isPlain, ...variables }) {
  const args = [...repository.serverFlags, service.slice("git-".length), "--stateless-rpc", ...flags, repository.dir];
  const child = spawn("git", args, {
    env: { ...cleanEnv, GIT_CONFIG_NOSYSTEM: "1", ...variables },
    stdio: ["pipe", "pipe", "ignore"],
  });
  // The service may answer without reading the request, and the answer says why.
  child.stdin.on("error", () => {}).end(input);
  return buffer(child.stdout);
}

/** Git reports any hook's refusal as "hook declined", where GitHub reports the reason. */
function withGitHubReasons(body) {
  const text = body.toString("latin1");
  if (!text.includes("hook declined")) return body;
  const packets = unpack(text);
  const band = (id) => packets.flatMap((data) => (data[0] === id ? [data.slice(1)] : [])).join("");
  const reasons = new Map([...band("\x02").matchAll(/^refused (\S+) (.*)$/gm)].map(([, ref, why]) => [ref, why]));
  const messages = band("\x02").replace(/^(refused|error: hook declined) .*\n/gm, "");
  const report = unpack(band("\x01")).map((line) =>
    line.replace(/^ng (\S+) hook declined/, (_, ref) => `ng ${ref} ${reasons.get(ref)}`),
  );
  return Buffer.from(pack([`\x02${messages}`, `\x01${pack(report)}`]), "latin1");
}

function unpack(text) {
  const packets = [];
  for (let at = 0; at < text.length && !text.startsWith(FLUSH, at); ) {
    const length = Number.parseInt(text.slice(at, at + 4), 16);
    packets.push(text.slice(at + 4, at + length));
    at += length;
  }
  return packets;
}

function pack(packets) {
  return packets.map((data) => (data.length + 4).toString(16).padStart(4, "0") + data).join("") + FLUSH;
}
