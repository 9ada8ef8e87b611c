import { posix } from "node:path";
import type { Toolchain } from "../../../domain/outputs/recipe.ts";
import { type Stated, toolchainOf } from "../../toolchains/stated.ts";
import type { View } from "../../view.ts";
import { tomlAt } from "../shared.ts";
import { managerOf } from "./managers.ts";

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

function statedPython(view: View, dir: string): Stated {
  for (const file of [posix.join(dir, "pyproject.toml"), "pyproject.toml"]) {
    const text = view.texts.get(file);
    const constraint = tomlAt(text, "tool.poetry.dependencies.python") ?? tomlAt(text, "project.requires-python");
    if (constraint) return { file, version: pythonRange(`${constraint}`) };
  }
  return {};
}

export async function toolchains(view: View, dir: string): Promise<Toolchain[]> {
  const manager = managerOf(view, dir)?.name;
  return [
    await toolchainOf(view, dir, "python", statedPython(view, dir)),
    // Set-up fetches the others.
    ...(manager === "uv" || manager === "poetry"
      ? [await toolchainOf(view, dir, manager, { file: posix.join(dir, "pyproject.toml") })]
      : []),
  ];
}
