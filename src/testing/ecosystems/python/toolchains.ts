import { posix } from "node:path";
import type { Toolchain } from "../../../domain/outputs/recipe.ts";
import { type Stated, toolchainOf } from "../../toolchains/stated.ts";
import { constraintRange } from "../../toolchains/versions.ts";
import type { View } from "../../view.ts";
import { tomlAt } from "../shared.ts";
import { managerOf } from "./managers.ts";

function statedPython(view: View, dir: string): Stated {
  for (const file of [posix.join(dir, "pyproject.toml"), "pyproject.toml"]) {
    const text = view.texts.get(file);
    const constraint = tomlAt(text, "tool.poetry.dependencies.python") ?? tomlAt(text, "project.requires-python");
    if (constraint) return { file, version: constraintRange(`${constraint}`) };
  }
  return {};
}

export async function toolchains(view: View, dir: string): Promise<Toolchain[]> {
  const manager = managerOf(view, dir)?.name;
  return [
    await toolchainOf(view, dir, "python", statedPython(view, dir)),
    ...(manager ? [await toolchainOf(view, dir, manager, { file: posix.join(dir, "pyproject.toml") })] : []),
  ];
}
