import type { RecipeCommand } from "../../domain/outputs/recipe.ts";
import type { View } from "../view.ts";
import { purposeOfCommand, reachesOutside } from "./ci/programs.ts";
import { reachedBy } from "./follow.ts";

const USUAL = ["make test", "make check", "make tests", "just test"];

/** The usual target for tests, if the repository has one. It counts as CI's, since a CI elsewhere mostly calls it. */
export function testTarget(view: View): RecipeCommand | undefined {
  for (const text of USUAL) {
    const [call, ...commands] = reachedBy(text, ".", view);
    if (!call?.isFollowed) continue;
    const lines = commands.map(({ words }) => words.join(" "));
    if (lines.some((line) => ["publishes", "machine"].includes(`${purposeOfCommand(line)}`))) continue;
    return { text, dir: ".", source: { kind: "ci", file: call.file }, isOutside: lines.some(reachesOutside) };
  }
  return undefined;
}
