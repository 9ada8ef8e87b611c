import { join } from "node:path";
import { build } from "esbuild";
import { brotliImports, REQUIRE, rawImports } from "../../scripts/build.js";
import { tempDir } from "../../test/support/repos.js";

/** Bundles a module that imports the source, as the product's own build would. Returns its path. */
export async function bundled(contents, name) {
  const outdir = tempDir();
  await build({
    stdin: { contents, resolveDir: join(import.meta.dirname, "../..") },
    ...{ outdir, entryNames: name.replace(/\.mjs$/, ""), outExtension: { ".js": ".mjs" } },
    ...{ bundle: true, splitting: true, platform: "node", format: "esm" },
    banner: { js: REQUIRE },
    loader: { ".md": "text" },
    plugins: [rawImports, brotliImports],
  });
  return join(outdir, name);
}
