import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { tempDir, writeFiles } from "./repos.js";

export const TOKEN = "dummy-registry-token";
export const TINY = { name: "tiny", version: "1.0.0", dev: false, reason: "Needed" };

export function advisory(severity, id = 1) {
  const url = `https://advisories.example/${id}`;
  return {
    id,
    url,
    title: "Prototype pollution",
    severity,
    vulnerable_versions: "<2.0.0",
    cwe: [],
    cvss: { score: 0 },
  };
}

/** A private registry with one package, whose install script writes down the token that it sees. Without `advisories` it cannot audit. */
export async function startRegistry({ advisories } = {}) {
  const dir = tempDir();
  const scripts = { postinstall: 'echo "[$NPM_TOKEN$NODE_AUTH_TOKEN]" > seen' };
  const about = { name: "tiny", version: "1.0.0", scripts };
  writeFiles(dir, { "package/package.json": JSON.stringify(about), "package/index.js": "module.exports = 1;" });
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: dir });
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  const audited = [];
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end("{}");
    if (request.url.endsWith(".tgz")) return response.end(tarball);
    if (advisories && request.method === "POST" && request.url === "/-/npm/v1/security/advisories/bulk") {
      const asked = JSON.parse(gunzipSync(await buffer(request)));
      audited.push(asked);
      return response.end(JSON.stringify(asked.tiny && advisories.length > 0 ? { tiny: advisories } : {}));
    }
    if (request.url !== "/tiny") return response.writeHead(404).end("{}");
    const dist = { integrity, tarball: `http://${request.headers.host}/tiny/-/tiny-1.0.0.tgz` };
    const versions = { "1.0.0": { ...about, dist, hasInstallScript: true } };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ name: "tiny", "dist-tags": { latest: "1.0.0" }, versions }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const host = `//127.0.0.1:${server.address().port}/`;
  return {
    audited,
    npmrc: `registry=http:${host}\n${host}:_authToken=\${NPM_TOKEN}\nupdate-notifier=false\n`,
    env: { npm_config_registry: `http:${host}` },
  };
}
