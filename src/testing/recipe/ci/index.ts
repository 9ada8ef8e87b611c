import { EMPTY_RECIPE, type Recipe } from "../../../domain/outputs/recipe.ts";
import { isTaskFile } from "../../tasks/index.ts";
import type { View } from "../../view.ts";
import { isAction, isVersionFile, isWorkflow, mayBeShellScript } from "./files.ts";

const isRead = (path: string): boolean => isWorkflow(path) || isAction(path) || isVersionFile(path);

/** Whether the reading may depend on this file, as it does on the manifests. */
export const isCiFile = (path: string): boolean => isRead(path) || isTaskFile(path) || mayBeShellScript(path);

/** What the repository's own workflows say of how it is set up, tested and checked. */
export async function readCi(view: View): Promise<Recipe> {
  if (![...view.files.keys()].some(isWorkflow)) return EMPTY_RECIPE;
  const { recipeOf } = await import("./recipe.ts");
  return recipeOf(view, await view.read(isRead));
}
