import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { cleanEnv } from "../../support/repos.js";
import { followPushes } from "./pulls.js";
import { can } from "./world.js";

const ROUTE = /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/;
const FLUSH = "0000";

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

  const text = (request.headers["content-encoding"] === "gzip" ? gunzipSync(body) : body).toString("latin1");
  // Git's protocol version 2 hands out any object, whatever the settings say.
  const wants = isPush ? [] : [...text.matchAll(/want ([\da-f]{40})/g)].map(([, sha]) => sha);
  if (wants.length && world.repository.anyUnreachable(wants)) {
    const headers = { "content-type": "application/x-git-upload-pack-result" };
    return { status: 200, headers, body: pack([`ERR upload-pack: not our ref ${wants.join(" ")}`]) };
  }

  const answer = await runBackend(world.repository, body, {
    PATH_INFO: `/${endpoint}`,
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"],
    CONTENT_LENGTH: String(body.length),
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    HTTP_GIT_PROTOCOL: request.headers["git-protocol"],
    REMOTE_USER: actor.login,
    IS_JOB: String(actor.isJob),
    REFUSED_REFS: [...world.refusedRefs].join(" "),
    RULES_URL: `${world.htmlUrl}/rules`,
  });
  if (!isPush) return answer;
  const updates = acceptedUpdates(text, answer.body.toString("latin1"));
  followPushes(world, actor, updates);
  if (actor.isJob && updates.length) {
    await world.reportEffect({ kind: "push", token, description: `push ${updates.map(({ ref }) => ref).join(" ")}` });
  }
  return { ...answer, body: withGitHubReasons(answer.body) };
}

function acceptedUpdates(request, answer) {
  return unpack(request)
    .map((line) => /^(?<before>[\da-f]{40}) (?<after>[\da-f]{40}) (?<ref>[^\0\n]+)/.exec(line)?.groups)
    .filter((update) => update && answer.includes(`ok ${update.ref}\n`));
}

async function runBackend(repository, body, variables) {
  const child = spawn("git", [...repository.serverFlags, "http-backend"], {
    env: {
      ...cleanEnv,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_PROJECT_ROOT: repository.dir,
      GIT_HTTP_EXPORT_ALL: "1",
      ...variables,
    },
    stdio: ["pipe", "pipe", "ignore"],
  });
  // The backend may answer without reading the request, and the answer says why.
  child.stdin.on("error", () => {}).end(body);
  const output = await buffer(child.stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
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
