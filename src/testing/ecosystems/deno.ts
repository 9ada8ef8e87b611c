import { posix } from "node:path";
import { z } from "zod";
import { plainJson } from "../../text/json.ts";
import { parseJson } from "../report.ts";
import { quote, unquote } from "../script.ts";
import { toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, hasTests, outermost, type View } from "../view.ts";
import type { Adding, Ecosystem } from "./ecosystem.ts";

const MANIFESTS: [string, string] = ["deno.json", "deno.jsonc"];
const Task = z.union([
  z.string().transform((command) => ({ command, dependencies: [] })),
  z.object({ command: z.string().default(""), dependencies: z.array(z.string()).default([]) }),
]);
const Manifest = z.looseObject({ tasks: z.record(z.string(), Task).default({}) });
type Manifest = z.infer<typeof Manifest>;

/** It may have comments and trailing commas, whatever its extension. */
function manifestOf(text = ""): Manifest {
  return parseJson(Manifest, plainJson(text)) ?? { tasks: {} };
}

const manifestIn = ({ texts }: View, dir: string): Manifest =>
  manifestOf(MANIFESTS.map((name) => texts.get(posix.join(dir, name))).find(Boolean));

function packages(text: string): string {
  const { imports, scopes, importMap, nodeModulesDir, workspace } = manifestOf(text);
  return JSON.stringify({ imports, scopes, importMap, nodeModulesDir, workspace });
}

function tests(text: string): string {
  const { tasks, test, exclude } = manifestOf(text);
  return JSON.stringify({ tasks: Object.entries(tasks).filter(([name]) => name.includes("test")), test, exclude });
}

const adding: Adding = {
  manifests: /(^|\/)deno\.jsonc?$/,
  names: /^(jsr:@[a-z0-9-]+\/|npm:(@[a-z0-9][\w.-]*\/)?)[a-z0-9][\w.-]*$/,
  example: "jsr:@std/path or npm:left-pad",
  add(_view, manifest, { name, version, dev }) {
    const wanted = quote(version === "latest" ? name : `${name}@${version.replace(/^v/, "")}`);
    return {
      dir: posix.dirname(manifest),
      setup: { install: `deno add --frozen=false ${dev ? "--dev " : ""}${wanted}` },
    };
  },
};

export const deno: Ecosystem = {
  name: "Deno",
  code: /\.([cm]?[jt]sx?|vue|svelte)$/,
  manifests: MANIFESTS,
  files: [
    { name: /deno\.jsonc?/, kind: "list", packages, sources: packages, tests },
    { name: /deno\.lock/, kind: "lockfile" },
  ],
  version: "deno --version",
  hosts: ["jsr.io", "deno.land", "esm.sh"],
  installs: { own: /^deno (i|install|ci)( (?!-g\b|--global\b)-\S+)*$/, other: /^deno (i|install|add|cache)( |$)/ },
  // A library for Node may have a deno.json only to be published.
  projects: (view) =>
    outermost(foldersWith(view, /^deno\.jsonc?$/))
      .filter((dir) => !/"test"\s*:/.test(view.texts.get(posix.join(dir, "package.json")) ?? ""))
      .map((dir) => {
        const command = manifestIn(view, dir).tasks.test ? "deno task test" : "deno test --allow-all";
        return {
          dir,
          test: hasTests(view, dir, /\.[cm]?[jt]sx?$/) || view.files.has(posix.join(dir, "test.ts")) ? command : null,
          // Only loading the tests finds what they import by its address. One that does not load is for their run to report.
          setup: () => ({ install: "deno install && { deno test --no-run || true; }" }),
        };
      }),
  toolchains: async (view, dir) => [await toolchainOf(view, dir, "deno", {}, [".dvmrc"])],
  adding,
  follow({ words }, view, dir) {
    const at = words.findIndex((word, index) => word === "deno" && words[index + 1] === "task");
    const [word = "", ...extra] = words.slice(at + 2).filter((one, index) => index > 0 || !/^(-q|--quiet)$/.test(one));
    const { tasks } = manifestIn(view, dir);
    const name = unquote(word);
    const task = at >= 0 && Object.hasOwn(tasks, name) ? tasks[name] : undefined;
    if (!task) return null;
    const texts = [...task.dependencies.map((one) => `deno task ${one}`), [task.command, ...extra].join(" ")];
    return { prefix: words.slice(0, at), calls: [{ name, dir, texts }] };
  },
};
