import type { RecipeCommand } from "../../domain/outputs/recipe.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import { TOOLS } from "../ecosystems/shared.ts";

// The machine's folders are read-only in the sandbox, and an agent can write in HOME. So a tool that set-up installs
// "globally" goes in the checkout, where each judged run finds it as set-up left it.

const FOLDER = `"$PWD"/${TOOLS}/global`;

/** Shell lines, for the top of the checkout, that turn a command's global installs there. */
export function intoCheckout(command: string): string[] {
  return ECOSYSTEMS.flatMap(({ globals }) => (globals?.sign.test(command) ? `export ${globals.into(FOLDER)}` : []));
}

/** Shell lines that put in reach what these commands install so. */
export function withGlobals(setup: RecipeCommand[]): string[] {
  return setup.some(({ text }) => intoCheckout(text).length > 0) ? [`export PATH=${FOLDER}/bin:"$PATH"`] : [];
}
