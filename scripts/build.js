import { chmod, cp, mkdir, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { build as bundle } from "esbuild";

const root = join(import.meta.dirname, "..");

// Bundled CommonJS packages load Node's own modules through `require`, which an ES module lacks.
export const REQUIRE = `import { createRequire as bannerCreateRequire } from "node:module";
const require = bannerCreateRequire(import.meta.url);`;

/** Stands for "no extension", which esbuild does not accept, until the files are written. */
const NONE = ".no-extension";

/** As quick as gzip and a third smaller. Higher qualities gain little until they take seconds. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 23 } };

/** The module for `<file in a package>?brotli`: the file, compressed, as base64. */
export async function brotliModule(specifier) {
  const path = createRequire(import.meta.url).resolve(specifier.replace(/\?brotli$/, ""));
  return `export default "${brotliCompressSync(await readFile(path), BROTLI).toString("base64")}";`;
}

/** `<file>?raw` is the file's text, as it is in Vite. */
export const rawImports = {
  name: "raw",
  setup(plugin) {
    plugin.onLoad({ filter: /\.(py|[cm]js|css|yml|rb|gemfile|php|sh|gradle)$/ }, async ({ path, suffix }) =>
      suffix === "?raw" ? { contents: await readFile(path), loader: "text" } : undefined,
    );
  },
};

export const brotliImports = {
  name: "brotli",
  setup(plugin) {
    plugin.onResolve({ filter: /\?brotli$/ }, ({ path }) => ({ path, namespace: "brotli" }));
    plugin.onLoad({ filter: /./, namespace: "brotli" }, async ({ path }) => ({ contents: await brotliModule(path) }));
  },
};

/** The Actions toolkit does not say that its modules can be left out, and the unused ones bring a whole HTTP client. */
const leanToolkit = {
  name: "lean-toolkit",
  setup(plugin) {
    plugin.onResolve({ filter: /^\.\/(oidc-utils|platform|utils)\.js$/ }, ({ path, importer }) =>
      /@actions[/\\](core|github)[/\\]lib[/\\]\w+\.js$/.test(importer)
        ? { path: resolve(importer, "..", path), sideEffects: false }
        : undefined,
    );
  },
};

/** zod's `z` holds its messages in some fifty languages, which no bundler can tell are unused. */
const englishZod = {
  name: "english-zod",
  setup(plugin) {
    plugin.onLoad({ filter: /zod[/\\]v4[/\\]locales[/\\]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

/** Google's sign-in imports this CommonJS package lazily and by name, but a chunk of one has only a default export. */
const namedProxyAgent = {
  name: "proxy-agent",
  setup(plugin) {
    plugin.onResolve({ filter: /^https-proxy-agent$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { path, namespace: "named", pluginData: resolveDir } : undefined,
    );
    plugin.onLoad({ filter: /./, namespace: "named" }, ({ path, pluginData }) => ({
      contents: `export { HttpsProxyAgent } from "${path}";`,
      resolveDir: pluginData,
    }));
  },
};

/** Bundles one door. Each `await import()` becomes a chunk beside it, which is read only when it is used. */
async function bundleDoor(entryPoints, outdir, extension) {
  const { outputFiles, metafile } = await bundle({
    absWorkingDir: root,
    entryPoints,
    outdir,
    outExtension: { ".js": extension },
    chunkNames: "chunk-[hash]",
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    external: ["probot"],
    platform: "node",
    format: "esm",
    target: "node20.19",
    loader: { ".md": "text" },
    plugins: [namedProxyAgent, rawImports, brotliImports, leanToolkit, englishZod],
    // Names stay, so that a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    banner: { js: REQUIRE },
  });
  await mkdir(outdir, { recursive: true });
  for (const { path, text } of outputFiles) await writeFile(path.replace(NONE, ""), text.replaceAll(NONE, ""));
  await writeFile(join(outdir, "LICENSES"), await licensesOf(Object.keys(metafile.inputs)));
}

/** The licences of the bundled packages ask that their notices go wherever their code does. */
async function licensesOf(inputs) {
  const folderOf = (input) =>
    /^brotli:((?:@[^/]+\/)?[^/]+)/.exec(input)?.[0].replace("brotli:", "node_modules/") ??
    /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0];
  const notices = await Promise.all(
    [".", ...new Set(inputs.flatMap((input) => folderOf(input) ?? []))].map(async (folder) => {
      const read = (name) => readFile(join(root, folder, name), "utf8");
      const { name, version, license } = JSON.parse(await read("package.json"));
      const files = (await readdir(join(root, folder))).filter((file) => /^(licen[cs]e|notice)/i.test(file));
      const texts = await Promise.all(files.map(read));
      return [`== ${name} ${version} (${license})`, ...texts.map((text) => text.replaceAll("\r", "").trim())].join(
        "\n\n",
      );
    }),
  );
  return `${[...new Set(notices)].sort().join("\n\n")}\n`;
}

async function buildCli(dir) {
  await bundleDoor({ dg: "src/cli/main.ts" }, dir, ".mjs");
  const cli = join(dir, "dg.mjs");
  await writeFile(cli, `#!/usr/bin/env node\n${await readFile(cli, "utf8")}`);
  await chmod(cli, 0o755);
}

/** Runs as a script or as a module, whichever the repository's own package.json makes of it. */
const STARTER = `const { existsSync, writeFileSync } = process.getBuiltinModule("node:fs");
const manifest = process.getBuiltinModule("node:path").join(process.argv[1], "../code/package.json");
if (!existsSync(manifest)) writeFileSync(manifest, '{"type":"module"}');
import("./code/main");
`;

/**
 * The folder that a user commits. Its code has no file extension, so that the repository's linters, formatters, type
 * checker, test runner and coverage pass it by. They would also judge the package.json that makes Node read that code
 * as modules, so it is written on the runner.
 */
async function buildAction(dir) {
  await bundleDoor({ main: "src/action.ts" }, join(dir, "code"), NONE);
  await writeFile(join(dir, "main"), STARTER);
  const manifest = await readFile(join(root, "action.yml"), "utf8");
  await writeFile(join(dir, "action.yml"), manifest.replace("main: dist/action/main", "main: main"));
}

/** Writes the CLI as `dg.mjs`, and beside it what `dg init` installs: `action/` and `workflows/`. */
export async function build(outDir) {
  const dir = resolve(outDir);
  await Promise.all([buildCli(dir), buildAction(join(dir, "action"))]);
  await cp(join(root, "workflows"), join(dir, "workflows"), { recursive: true });
}

if (process.argv[1] && (await realpath(process.argv[1])) === import.meta.filename) {
  const [outDir] = process.argv.slice(2);
  // Chunks are named by their content, so old ones would pile up.
  if (!outDir) await rm(join(root, "dist"), { recursive: true, force: true });
  await build(outDir ?? join(root, "dist"));
}
