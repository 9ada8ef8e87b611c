import { chmod, copyFile, cp, mkdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build as bundle } from "esbuild";

const root = join(import.meta.dirname, "..");

// Bundled CommonJS packages load Node's own modules through `require`, which an ES module lacks.
const REQUIRE = `import { createRequire as bannerCreateRequire } from "node:module";
const require = bannerCreateRequire(import.meta.url);`;

/** The module for `<file in a package>?gzip`: the file, compressed, as base64. */
export async function gzipModule(specifier) {
  const path = createRequire(import.meta.url).resolve(specifier.replace(/\?gzip$/, ""));
  return `export default "${gzipSync(await readFile(path)).toString("base64")}";`;
}

const gzipImports = {
  name: "gzip",
  setup(plugin) {
    plugin.onResolve({ filter: /\?gzip$/ }, ({ path }) => ({ path, namespace: "gzip" }));
    plugin.onLoad({ filter: /./, namespace: "gzip" }, async ({ path }) => ({ contents: await gzipModule(path) }));
  },
};

/** Writes `action.mjs`, `dg.mjs`, and `install/.github`, the one folder that a user copies. */
export async function build(outDir) {
  await bundle({
    absWorkingDir: root,
    entryPoints: { action: "src/action.ts", dg: "src/cli/main.ts" },
    outdir: resolve(outDir),
    outExtension: { ".js": ".mjs" },
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20.19",
    loader: { ".md": "text", ".txt": "text" },
    plugins: [gzipImports],
    // Names stay, so that a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    banner: { js: REQUIRE },
  });
  const cli = join(outDir, "dg.mjs");
  await writeFile(cli, (await readFile(cli, "utf8")).replace(/^(#!.*\n)?/, "#!/usr/bin/env node\n"));
  await chmod(cli, 0o755);
  await writeInstallFolder(join(outDir, "install"), join(outDir, "action.mjs"));
}

/** Lays out the workflows and the action as they sit in a user's repository. */
export async function writeInstallFolder(dir, actionBundle) {
  const action = join(dir, ".github/actions/dev-genius");
  await rm(dir, { recursive: true, force: true });
  await mkdir(action, { recursive: true });
  await cp(join(root, "workflows"), join(dir, ".github/workflows"), { recursive: true });
  await copyFile(actionBundle, join(action, "action.mjs"));
  // Most repositories ignore any folder named dist, so the bundle would never be committed from there.
  const manifest = await readFile(join(root, "action.yml"), "utf8");
  await writeFile(join(action, "action.yml"), manifest.replace("main: dist/action.mjs", "main: action.mjs"));
}

if (process.argv[1] && (await realpath(process.argv[1])) === import.meta.filename) {
  await build(process.argv[2] ?? join(root, "dist"));
}
