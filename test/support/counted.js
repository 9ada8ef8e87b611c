import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { EXAMPLES } from "../demo/stage.js";
import { tempDir, writeFiles } from "./repos.js";

/**
 * The `files` that give the feature example a dependency and a last step in its test script, and the server that counts
 * both. Only a whole run gets to that step, and an expert's own are told by their folder. Jobs need its `env`.
 */
export async function startCounting() {
  const dir = tempDir();
  writeFiles(dir, { "package/package.json": '{"name":"tiny","version":"1.0.0"}', "package/index.js": "" });
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: dir });
  const counts = { installs: 0, wholeRuns: 0 };
  const server = createServer(({ url }, response) => {
    if (url.startsWith("/ran/") && !url.includes("/working-copy-")) counts.wholeRuns++;
    if (url.endsWith(".tgz")) counts.installs++;
    response.end(url.endsWith(".tgz") ? tarball : "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const address = `http://127.0.0.1:${port}`;
  const manifest = JSON.parse(readFileSync(join(EXAMPLES, "feature/repo/package.json"), "utf8"));
  const dependencies = { tiny: "1.0.0" };
  const tiny = {
    version: "1.0.0",
    resolved: `${address}/tiny/-/tiny-1.0.0.tgz`,
    integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
  };
  const scripts = { test: `${manifest.scripts.test} && node count.js` };
  const files = {
    "package.json": JSON.stringify({ ...manifest, scripts, dependencies }, null, 2),
    "package-lock.json": JSON.stringify({
      lockfileVersion: 3,
      packages: { "": { dependencies }, "node_modules/tiny": tiny },
    }),
    ".gitignore": "node_modules\n",
    ".npmrc": `registry=${address}/\nupdate-notifier=false\n`,
    "count.js": `import "tiny";\nawait fetch("${address}/ran" + process.cwd());\n`,
    ".github/dev-genius.yml": `sandbox:\n  ports: [${port}]\n`,
  };
  return { counts, files, env: { npm_config_registry: `${address}/` }, close: () => server.close() };
}
