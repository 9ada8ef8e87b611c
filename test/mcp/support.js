import { join } from "node:path";
import { build } from "esbuild";

/** The stdio server as one file, as a team would commit it. */
export const SERVER_CODE = (
  await build({
    entryPoints: [join(import.meta.dirname, "../standins/mcp/stdio.js")],
    bundle: true,
    minify: true,
    write: false,
    platform: "node",
    format: "esm",
  })
).outputFiles[0].text;

/** `${NAME}`, which names a secret in the settings. */
export const secret = (name) => `$\u{7b}${name}}`;
