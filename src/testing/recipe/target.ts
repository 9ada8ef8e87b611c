import type { RecipeCommand } from "../../domain/outputs/recipe.ts";
import type { View } from "../view.ts";
import { isTestScript } from "./ci/files.ts";
import { reachedBy } from "./follow.ts";

const TARGETS = ["make test", "make check", "make tests", "just test"];

/**
 * The usual target for tests or, `withScripts`, the usual shell script. It counts as CI's, since a CI elsewhere mostly
 * calls it.
 */
export async function testTarget(view: View, withScripts: boolean): Promise<RecipeCommand | undefined> {
  const targets = TARGETS.flatMap((text) => {
    const [call] = reachedBy(text, ".", view);
    return call?.isFollowed ? { text, file: call.file } : [];
  });
  const scripts = (withScripts ? [...view.files] : [])
    .filter(([path]) => isTestScript(path))
    .map(([file, { mode }]) => ({ text: mode === "100755" ? `./${file}` : `bash ${file}`, file, isScript: true }));
  const candidates: { text: string; file?: string; isScript?: boolean }[] = [...targets, ...scripts];
  if (candidates.length === 0) return undefined;
  const [{ treeOf }, { leavesOf, purposeOf }] = await Promise.all([
    import("./ci/recipe.ts"),
    import("./ci/purpose.ts"),
  ]);
  const tree = await treeOf(
    view,
    candidates.map(({ text }) => text),
  );
  for (const { text, file, isScript } of candidates) {
    const leaves = leavesOf(text, ".", tree);
    if ((isScript && !tree.scripts.has(`${file}`)) || /publishes|machine/.test(purposeOf(leaves))) continue;
    return { text, dir: ".", source: { kind: "ci", file }, isOutside: leaves.some(({ isOutside }) => isOutside) };
  }
  return undefined;
}
