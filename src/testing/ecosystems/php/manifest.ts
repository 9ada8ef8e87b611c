import { posix } from "node:path";
import { z } from "zod";
import { parseJson } from "../../report.ts";
import { type Step, unquote } from "../../script.ts";
import type { View } from "../../view.ts";
import type { Ecosystem, Script } from "../ecosystem.ts";

/** PHP writes an empty object as `[]`. */
const Table = z.record(z.string(), z.unknown()).catch({});
const Manifest = z.object({
  require: Table,
  "require-dev": Table,
  autoload: Table,
  "autoload-dev": Table,
  config: Table,
  scripts: Table,
  repositories: z.unknown().optional(),
});
export type Manifest = z.infer<typeof Manifest>;

export function parseManifest(text = ""): Manifest {
  return parseJson(Manifest, text.replace(/^\uFEFF/, "")) ?? Manifest.parse({});
}

export const manifestIn = ({ texts }: View, dir: string): Manifest =>
  parseManifest(texts.get(posix.join(dir, "composer.json")));

/** A script's commands as the shell takes them. Composer's own callbacks have no such form. */
export function commandsOf({ scripts }: Manifest, name: string): string[] {
  return (Object.hasOwn(scripts, name) ? [scripts[name]].flat() : [])
    .filter((line) => typeof line === "string")
    .filter((line) => !/^[\w\\]+::\w+$/.test(line))
    .map((line) =>
      line
        .replace(/ @(no_)?additional_args\b/g, "")
        .replace(/^@putenv /, "export ")
        .replace(/^@(php|composer) /, "$1 ")
        .replace(/^@/, "composer "),
    );
}

/** The scripts that `name` reaches, with itself. */
export function reached(manifest: Manifest, name: string): string[] {
  const names = new Set([name]);
  for (const one of names)
    for (const command of commandsOf(manifest, one))
      for (const [, next = ""] of command.matchAll(/\bcomposer (?:run(?:-script)? )?([\w:-]+)/g)) names.add(next);
  return [...names].filter((one) => Object.hasOwn(manifest.scripts, one));
}

function scriptCalled({ words }: Pick<Step, "words">): { at: number; name: string; extra: string[] } | null {
  const at = words.findIndex((word) => /(^|\/)composer(\.phar)?$/.test(word));
  const position = words.findIndex((word, index) => index > at && !/^(-|run(-script)?$)/.test(word));
  if (at < 0 || position < 0) return null;
  const extra = words.slice(position + 1).filter((word) => !/^(--|-n|--no-interaction|--(no-)?ansi)$/.test(word));
  return { at: words[at - 1] === "php" ? at - 1 : at, name: unquote(`${words[position]}`), extra };
}

export function follow(step: Step, view: View, dir: string): ReturnType<NonNullable<Ecosystem["follow"]>> {
  const call = scriptCalled(step);
  const commands = call ? commandsOf(manifestIn(view, dir), call.name) : [];
  if (!call || commands.length === 0) return null;
  const texts = commands.map((text) => [text, ...(text.startsWith("export ") ? [] : call.extra)].join(" "));
  return { prefix: step.words.slice(0, call.at), calls: [{ name: call.name, dir, texts }] };
}

export function scripts(view: View, dir: string, command?: string): Script[] {
  const manifest = manifestIn(view, dir);
  const called = command && scriptCalled({ words: command.split(/\s+/) })?.name;
  const names = command === undefined ? Object.keys(manifest.scripts) : called ? reached(manifest, called) : [];
  return names.map((name) => ({ name, text: commandsOf(manifest, name).join(" && "), command: `composer ${name}` }));
}
