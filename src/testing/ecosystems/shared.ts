import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { parse } from "smol-toml";
import { orElse } from "../../domain/errors/or-else.ts";
import { quote } from "../script.ts";
import type { KnownFile } from "./ecosystem.ts";

export const readText = (...path: string[]): Promise<string> => readFile(join(...path), "utf8");

/** The value at a dotted path in a TOML file. Undefined if the file is broken. */
export function tomlAt(text: string | null | undefined, path: string): unknown {
  const file = orElse<unknown>(() => parse(text ?? ""), undefined);
  return path.split(".").reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], file);
}

/** A TOML file whose dependencies, and so its sources, are at these paths. */
export function tomlList(name: RegExp, paths: string[]): KnownFile {
  const packages = (text: string): string => JSON.stringify(paths.map((path) => tomlAt(text, path)));
  return { name, kind: "list", packages, sources: packages };
}

export function withoutRemarks(text: string): string {
  return text.replace(/<!--.*?-->|^\s*(#|;|deprecated:)[^\n]*|\s#\s[^\n]*/gms, "");
}

/** Whether a path is in a `target` beside such a manifest. */
export function isInTarget(path: string, files: ReadonlyMap<string, unknown>, manifest: string): boolean {
  const project = /^(|.*?\/)target\//.exec(path)?.[1];
  return project !== undefined && files.has(project + manifest);
}

/** In a project's folder: what set-up fetched or noted because the machine lacks it. */
export const TOOLS = ".dg-tools";

/** A choice that set-up may make, in the project's folder, and that then holds for the tests too. */
export function choice(name: string, line: string): { make: string; recall(dir: string): string } {
  return {
    make: `mkdir -p ${TOOLS} && touch ${TOOLS}/${name} && ${line}`,
    recall: (dir) => `[ ! -e ${quote(posix.join(dir, TOOLS, name))} ] || ${line}`,
  };
}
