import { WHY_NOT_RUN } from "../../domain/outputs/quality.ts";
import type { Recipe, RecipeCommand, Source } from "../../domain/outputs/recipe.ts";
import { inFolder, onOneLine } from "../script.ts";

export function describeSource({ kind, file, place }: Source): string {
  if (kind === "analyst") return "the codebase analyst";
  return [file ?? "the repository's files", place].filter(Boolean).join(", ");
}

/** One entry of a recipe, in plain text. */
export interface RecipeLine {
  label: string;
  text: string;
  source: string;
}

/** `only` leaves out what comes from any other kind of source. */
export function describeRecipe(recipe: Recipe, installs: RecipeCommand[] = [], only?: Source["kind"]): RecipeLine[] {
  const lines = <Entry extends { source: Source }>(
    entries: Entry[],
    label: string,
    text: (entry: Entry) => string,
  ): RecipeLine[] =>
    entries
      .filter(({ source }) => !only || source.kind === only)
      .map((entry) => ({ label, text: text(entry), source: describeSource(entry.source) }));
  const command = ({ text, dir = "." }: { text: string; dir?: string }): string => inFolder(dir, onOneLine(text));
  return [
    ...lines(recipe.toolchains, "toolchain", ({ name, version }) => (version ? `${name} ${version}` : name)),
    ...lines(recipe.packages, "package", ({ name }) => name),
    ...lines(recipe.services, "service", ({ image, ports }) => [image, ...ports.map(({ host }) => host)].join(" on ")),
    ...lines(recipe.variables, "variable", ({ name, value }) => `${name}=${value}`),
    ...lines([...installs, ...recipe.setup], "set-up", command),
    ...lines(recipe.prepare, "prepare", command),
    ...lines(recipe.test, "test", command),
    ...recipe.checks.flatMap((check) => lines([check], check.kind, command)),
    ...lines(recipe.leftOut, "left out", (one) => `${command(one)}: ${WHY_NOT_RUN[one.reason]}`),
  ];
}
