import { formatJson } from "../../../text/json.ts";
import { RUNNERS } from "../../runners/index.ts";
import type { StarterKit } from "../ecosystem.ts";
import { MANIFEST, parseManifest, scriptsOf } from "./manifest.ts";

/** Such as npm's own, which only says that there are no tests. */
const PLACEHOLDER = /^\s*((echo\b[^&;]*|exit \d+|true|false|:)\s*(&&|;|$)\s*)*$/;
/** Node alone cannot load these. */
const COMPILED = /(?<!\.d)\.([cm]?ts|[jt]sx|vue|svelte)$/;

export const starter: StarterKit = {
  name: "node",
  source: /\.([cm]?[jt]sx?|vue|svelte)$/,
  start({ paths, textOf }) {
    const text = textOf(MANIFEST);
    const manifest = parseManifest(text ?? '{ "name": "app", "private": true, "type": "module" }');
    if (!manifest || (!text && paths.some((path) => /^deno\.jsonc?$/.test(path)))) return null;
    const script = scriptsOf(manifest).test ?? "";
    const usual = { test: "npm test", files: { ".gitignore": "node_modules/\n" } };
    const own = RUNNERS.find((runner) => script.split(/&&|;/).some((one) => runner.find(one.trim().split(/\s+/)) >= 0));
    if (own) return { ...usual, runner: own.name, guide: "Test files are named *.test.js or the like." };

    const isCompiled = paths.some((path) => COMPILED.test(path));
    const run = isCompiled ? "vitest run" : "node --test";
    const test = PLACEHOLDER.test(script) ? run : `${script} && ${run}`;
    return {
      ...usual,
      runner: isCompiled ? "vitest" : "node:test",
      guide: `Test files are named *.test.${isCompiled ? "ts or *.test.js" : "js"}, beside the source or in test/.`,
      manifest: formatJson({ ...manifest, scripts: { ...scriptsOf(manifest), test } }, text ?? ""),
      dependency: isCompiled && !/"vitest"\s*:/.test(`${text}`) ? { name: "vitest", version: "^4.0.0" } : undefined,
    };
  },
};
