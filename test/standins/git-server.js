import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { cleanEnv } from "../support/repos.js";

const LFS_TYPE = "application/vnd.git-lfs+json";
const oidOf = (content) => createHash("sha256").update(content).digest("hex");

export const pointerTo = (content) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${Buffer.byteLength(content)}\n`;

/**
 * Serves `repositories`, folders by path, over git's smart HTTP, and `lfs` contents through the batch API. With a
 * `token` it answers nobody else. `storage` is the server that the downloads are on.
 */
export async function serveRepositories({ repositories = {}, lfs = [], token, storage, moved = {} }) {
  const asked = [];
  const objects = new Map(lfs.map((content) => [oidOf(content), content]));

  function batch({ headers }, body) {
    const { operation, objects: wanted } = JSON.parse(body);
    if (headers.accept !== LFS_TYPE || headers["content-type"] !== LFS_TYPE) return [406];
    if (operation !== "download" || wanted.length > 100) return [422];
    const offer = (oid) =>
      objects.has(oid)
        ? { actions: { download: { href: `${storage?.url ?? url}/objects/${oid}`, header: { "x-ticket": oid } } } }
        : { error: { code: 404, message: "Object does not exist" } };
    return [200, LFS_TYPE, JSON.stringify({ objects: wanted.map((each) => ({ ...each, ...offer(each.oid) })) })];
  }

  function answer(request, body) {
    const { headers } = request;
    if (token && headers.authorization !== `Basic ${btoa(`x-access-token:${token}`)}`) return [401];
    const [, oid] = /^\/objects\/(\w+)$/.exec(request.url) ?? [];
    if (oid) return headers["x-ticket"] === oid ? [200, "application/octet-stream", objects.get(oid)] : [403];
    const [, name, rest] = /^\/(.+?)(?:\.git)?\/(info\/.*|git-upload-pack)$/.exec(request.url) ?? [];
    if (!repositories[name]) return [404];
    if (rest === "info/lfs/objects/batch") return batch(request, body);
    const greets = rest.startsWith("info/refs");
    const args = ["upload-pack", "--stateless-rpc", ...(greets ? ["--advertise-refs"] : []), repositories[name]];
    const input = headers["content-encoding"] === "gzip" ? gunzipSync(body) : body;
    const { stdout } = spawnSync("git", args, { input, env: { ...cleanEnv, GIT_PROTOCOL: headers["git-protocol"] } });
    return [200, `application/x-git-upload-pack-${greets ? "advertisement" : "result"}`, stdout];
  }

  const server = createServer(async (request, response) => {
    asked.push({ url: request.url, authorization: request.headers.authorization });
    const from = Object.keys(moved).find((name) => request.url.startsWith(`/${name}/`));
    if (from) return response.writeHead(301, { location: request.url.replace(`/${from}`, moved[from]) }).end();
    const [status, type = "text/plain", body] = answer(request, await buffer(request));
    response.writeHead(status, { "content-type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, asked };
}
