import { posix } from "node:path";
import { inFolder, quote } from "../../script.ts";
import type { View } from "../../view.ts";
import { foldersAbove } from "../adding.ts";
import type { Adding, Addition } from "../ecosystem.ts";
import { tomlAt } from "../shared.ts";
import { managerOf, membersOf } from "./managers.ts";
import { nameIn, needsOf, requirementOf, strings } from "./needs.ts";
import { withManager } from "./setup.ts";

type Result = Addition | { refusal: string };

const endOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");
const withLines = (text: string, ...lines: string[]): string =>
  [text.replace(/\r?\n$/, ""), ...lines, ""].slice(text ? 0 : 1).join(endOf(text));

function toList(manifest: string, text: string, requirement: string): Result {
  if (/--hash[= ]|^#.*\b(pip-compile|uv (pip compile|export))/m.test(text))
    return { refusal: `${manifest} is compiled from another list, so a person must add it` };
  if (text.split("\n").some((line) => nameIn(line) === nameIn(requirement)))
    return { refusal: `${manifest} has it already` };
  return { text: withLines(text, requirement) };
}

/** Puts an item first in an array of a TOML file, and leaves the rest of the text as it is. */
function withItem(text: string, table: string, key: string, item: string): string {
  const [value, end] = [JSON.stringify(item), endOf(text)];
  const sections = text.split(/^(?=\[[\w."-]+\]|\[\[)/m);
  const at = sections.findIndex((section) => section.startsWith(`[${table}]`));
  const section = sections[at];
  if (section === undefined) return withLines(text, "", `[${table}]`, `${key} = [${value}]`);
  const opening = new RegExp(`^("?${key}"?\\s*=\\s*\\[)(?:([^\\S\\n]*(?:#.*)?\\r?\\n)([ \\t]*))?`, "m");
  const grown = opening.test(section)
    ? section
        .replace(opening, (all, start, rest, indent) =>
          rest ? `${start}${rest}${indent || "    "}${value},${end}${indent}` : `${all}${value}, `,
        )
        .replace(`${value}, ]`, `${value}]`)
    : section.replace(/\s*$/, (space) => `${end}${key} = [${value}]${space}`);
  return sections.with(at, grown).join("");
}

function toPyproject(view: View, manifest: string, requirement: string, dev: boolean): Result {
  const text = view.texts.get(manifest) ?? "";
  const { groups, extras } = needsOf(view, posix.dirname(manifest), undefined, true);
  const places = [
    ...[...groups.keys()].map((name) => ["dependency-groups", name]),
    ...[...extras.keys()].map((name) => ["project.optional-dependencies", name]),
  ].filter((place) => tomlAt(text, place.join(".")));
  const [table = "", key = ""] = dev ? (places[0] ?? ["dependency-groups", "test"]) : ["project", "dependencies"];
  const listed = (toml: string): string[] => strings(tomlAt(toml, `${table}.${key}`));
  if (listed(text).some((line) => nameIn(line) === nameIn(requirement)))
    return { refusal: `${manifest} has it already` };
  const grown = withItem(text, table, key, requirement);
  const isElsewhere = !dev && (!tomlAt(text, "project") || strings(tomlAt(text, "project.dynamic")).includes(key));
  if (isElsewhere || !listed(grown).includes(requirement))
    return { refusal: `${manifest} does not list the dependencies itself, so name the requirements file that does` };
  return { text: grown };
}

export const adding: Adding = {
  manifests: /(^|\/)(pyproject\.toml|Pipfile|[\w.-]*requirements[\w.-]*\.txt|requirements\/[^/]+\.txt)$/,
  names: /^[A-Za-z0-9][\w.-]*(\[[\w,.-]+\])?$/,
  example: "requests",
  add(view, manifest, { name, version, dev }) {
    const [requirement, folder] = [requirementOf(name, version), posix.dirname(manifest)];
    const dir = foldersAbove(folder).find((one) => membersOf(view, one).includes(folder)) ?? folder;
    const manager = managerOf(view, dir);
    const own = posix.join(folder, manager?.name === "pipenv" ? "Pipfile" : "pyproject.toml");
    if (manager && manifest !== own) return { refusal: `${manager.name} installs from ${own}, so name that` };
    if (manifest.endsWith(".txt")) return toList(manifest, view.texts.get(manifest) ?? "", requirement);
    if (!manager)
      return manifest === own
        ? toPyproject(view, manifest, requirement, dev)
        : { refusal: `${manifest} has no lockfile` };
    const [group = "dev"] = needsOf(view, folder, undefined, true).groups.keys();
    const add = manager.add(quote(requirement), nameIn(name), dev ? group : undefined);
    return {
      dir,
      setup: withManager(manager, (prefix) => ({
        install: prefix + inFolder(posix.relative(dir, folder) || ".", add),
      })),
    };
  },
};
