import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { findProjects } from "../../../src/testing/ecosystems/index.ts";
import { open } from "../../proof/support.js";
import { tempDir, writeFiles } from "../../support/repos.js";

export const wanted = (name, more) => ({ name, version: "^1.0.0", dev: false, reason: "Needed", ...more });

export function viewWith(files) {
  const texts = new Map(Object.entries(files));
  const read = async (isWanted) => new Map([...texts].filter(([path]) => isWanted(path)));
  return { files: new Map([...texts.keys()].map((path) => [path, { mode: "100644" }])), texts, read };
}

export async function setupFor(files) {
  const view = viewWith(files);
  return (await findProjects(view))[0].setup(view);
}

/** A testbed, and what it tells people as it sets up. */
export async function openNoting(files, options) {
  const notes = [];
  return { notes, ...(await open(files, { onProgress: (text) => notes.push(text), ...options })) };
}

export const hash = (kind, bytes, encoding = "hex") => createHash(kind).update(bytes).digest(encoding);

export function tarOf(files) {
  const cwd = tempDir();
  writeFiles(cwd, files);
  return execFileSync("tar", ["-cz", ...Object.keys(files)], { cwd });
}

export function zipOf(files) {
  const script = `import io, json, sys, zipfile
out = io.BytesIO()
with zipfile.ZipFile(out, "w") as archive: [archive.writestr(*pair) for pair in json.load(sys.stdin).items()]
sys.stdout.buffer.write(out.getvalue())`;
  return execFileSync("python3", ["-c", script], { input: JSON.stringify(files) });
}

/** A registry on loopback. `pagesAt` is given its address. An object is served as JSON, and a text as HTML. */
export async function serveRegistry({ onTestFinished }, pagesAt) {
  let pages = {};
  const server = createServer((request, response) => {
    const page = pages[decodeURIComponent(request.url.split("?")[0])];
    if (page === undefined) return response.writeHead(404).end("{}");
    // Bundler checks a list against its tag.
    if (typeof page === "string") response.setHeader("etag", `"${hash("md5", page)}"`);
    if (Buffer.isBuffer(page)) return response.end(page);
    response.setHeader("content-type", typeof page === "string" ? "text/html" : "application/json");
    response.end(typeof page === "string" ? page : JSON.stringify(page));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  pages = pagesAt(url);
  return url;
}

/** Each package is its manifest, with any further `files`. Gives the variables that lead npm, pnpm, Bun and Deno there. */
export async function serveNpm(context, packages) {
  const url = await serveRegistry(context, (url) => {
    const pages = {};
    for (const { files, ...given } of packages) {
      const about = { version: "1.0.0", ...given };
      const { name, version } = about;
      const all = { "package.json": JSON.stringify(about), "index.js": "", ...files };
      const tarball = tarOf(Object.fromEntries(Object.entries(all).map(([path, text]) => [`package/${path}`, text])));
      const path = `/${name}/-/${name}-${version}.tgz`;
      const dist = {
        tarball: url + path,
        shasum: hash("sha1", tarball),
        integrity: `sha512-${hash("sha512", tarball, "base64")}`,
      };
      const versions = { ...pages[`/${name}`]?.versions, [version]: { ...about, dist } };
      const time = Object.fromEntries(Object.keys(versions).map((one) => [one, "2020-01-01T00:00:00.000Z"]));
      Object.assign(pages, {
        [path]: tarball,
        [`/${name}`]: { name, "dist-tags": { latest: version }, versions, time },
      });
    }
    return pages;
  });
  return { npm_config_registry: url, NPM_CONFIG_REGISTRY: url, npm_config_update_notifier: "false" };
}

export function serveWheels(context, names) {
  const pagesOf = (name) => {
    const info = `${name}-1.0.0.dist-info`;
    const wheel = zipOf({
      [`${name}.py`]: "",
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0.0\n`,
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      [`${info}/RECORD`]: "",
    });
    const file = `${name}-1.0.0-py3-none-any.whl`;
    return [
      [`/${file}`, wheel],
      [`/${name}/`, `<a href="/${file}#sha256=${hash("sha256", wheel)}">${file}</a>`],
    ];
  };
  return serveRegistry(context, () => Object.fromEntries(names.flatMap(pagesOf)));
}
