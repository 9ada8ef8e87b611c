import { posix } from "node:path";
import { tomlAt } from "../ecosystems/shared.ts";
import { unquote } from "../script.ts";
import type { View } from "../view.ts";

/** The first of these files that a folder has. */
export function fileIn({ texts }: View, dir: string, names: string[]): { file: string; text: string } | undefined {
  const file = names.map((name) => posix.join(dir, name)).find((path) => texts.has(path));
  return file ? { file, text: `${texts.get(file)}`.replace(/^\uFEFF|\r/g, "") } : undefined;
}

/** The words before `--`, without their quotes, and those after it as they are. */
export function aroundDashes(words: string[]): [own: string[], passed: string[]] {
  const at = words.includes("--") ? words.indexOf("--") : words.length;
  return [words.slice(0, at).map(unquote), words.slice(at + 1)];
}

/** The requirements in a dependency group of `pyproject.toml`. Only a recent pip can read them itself. */
export function groupOf(view: View, dir: string, name: string, active: string[] = []): string[] {
  const listed = tomlAt(view.texts.get(posix.join(dir, "pyproject.toml")), `dependency-groups.${name}`);
  if (!Array.isArray(listed) || active.includes(name)) return [];
  return listed.flatMap((one) =>
    typeof one === "string" ? one : groupOf(view, dir, `${one["include-group"]}`, [...active, name]),
  );
}
