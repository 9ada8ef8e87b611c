import { EMPTY_RECIPE, type Recipe } from "../../../domain/outputs/recipe.ts";
import type { View } from "../../view.ts";
import { isAction, isVersionFile, isWorkflow } from "./files.ts";

/** Whether the reading depends on this file. It depends on the manifests and the scripts that CI calls, too. */
export const isCiFile = (path: string): boolean => isWorkflow(path) || isAction(path) || isVersionFile(path);

/** What the repository's own workflows say of how it is set up, tested and checked. */
export async function readCi(view: View): Promise<Recipe> {
  if (![...view.files.keys()].some(isWorkflow)) return EMPTY_RECIPE;
  const { recipeOf } = await import("./recipe.ts");
  return recipeOf(view, await view.read(isCiFile));
}
