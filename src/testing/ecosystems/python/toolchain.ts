import { posix } from "node:path";
import type { View } from "../../view.ts";
import type { SetupStep } from "../ecosystem.ts";
import { tomlAt, versionFile } from "../shared.ts";
import { managerOf } from "./setup.ts";

const ACTION = "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0";
const CLAUSE = /\s*(===?|~=|!=|[<>]=?|\^|~)?\s*(\d+(?:\.\d+){0,2})(\.\*)?\s*,?/gy;

/** The alternatives that one clause allows. */
function optionsOf([, operator = "", version = ""]: RegExpMatchArray): string[] {
  if (operator === "!=") return [`<${version}`, `>${version}`];
  if (operator === "~=") return [`${version.split(".").length > 2 ? "~" : "^"}${version}`];
  return [`${operator.startsWith("=") ? "" : operator}${version}`];
}

/** A constraint of PEP 440 or Poetry as the npm-style range that actions/setup-python takes. Undefined if it is neither. */
function pythonRange(constraint: string): string | undefined {
  const ranges: string[] = [];
  for (const part of constraint.split(/\|\|?/)) {
    const clauses = [...part.matchAll(CLAUSE)];
    if (clauses.length === 0 || clauses.map(([text]) => text).join("") !== part) return undefined;
    const options = clauses.map(optionsOf);
    ranges.push(...options.reduce((all, next) => all.flatMap((range) => next.map((one) => `${range} ${one}`))));
  }
  return ranges.join(" || ");
}

/** The action reads only `requires-python` in a file with `[project]`, only at the top, and none of PEP 440's own operators. */
function statedPython(view: View, dir: string): SetupStep["with"] {
  const stated = (path: string): unknown =>
    tomlAt(view.texts.get(posix.join(dir, "pyproject.toml")), path) ?? tomlAt(view.texts.get("pyproject.toml"), path);
  const poetry = stated("tool.poetry.dependencies.python");
  const constraint = `${poetry ?? stated("project.requires-python") ?? ""}`;
  const range = pythonRange(constraint);
  const isReadable = range && !poetry && dir === "." && !/[~!=]=/.test(constraint);
  return isReadable ? { "python-version-file": "pyproject.toml" } : { "python-version": range ?? "3.x" };
}

export async function toolchain(view: View, dir: string): Promise<SetupStep[]> {
  const version = (await versionFile(view, "python", [".python-version"], /^python /m)) ?? statedPython(view, dir);
  const manager = managerOf(view, dir);
  return [
    { name: "Set up Python", uses: ACTION, with: version },
    ...(manager ? [{ name: `Install ${manager}`, run: `pip install ${manager}` }] : []),
  ];
}
