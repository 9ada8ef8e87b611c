import type { Unchecked } from "../domain/outputs/proof.ts";
import type { Node, SourceFile } from "../syntax/node.ts";
import type { Change } from "../workspace/git/repository.ts";
import { isData } from "./expectations/data.ts";
import { hidesItsTests } from "./expectations/declared.ts";
import type { SourceEdit } from "./source.ts";

// What the proof cannot do for a file whose code it cannot read.

const NOT_CODE =
  /\.(json[c5l]?|ya?ml|toml|ini|cfg|conf|properties|xml|[ct]sv|txt|md|log|lock|po|html?|css|snap(shot)?|ambr|golden|out|expected|png|jpe?g|gif|svg|pdf|zip|gz|bin|woff2?|ttf)$|(^|\/)(testdata|(__)?(fixtures|snapshots)(__)?)\//i;

const mayBeCode = (path: string): boolean => isData(path) && !NOT_CODE.test(path);

/** Whether an edit of a test file can be judged by its meaning. `after` is undefined once the file is gone. */
export function canCompare(before: SourceFile, after: SourceFile | undefined): boolean {
  const isEdited = ({ text }: Node): boolean => after !== undefined && !after.text.includes(text);
  return !hidesItsTests(before) && !before.root.some((node) => node.type === "ERROR" && isEdited(node));
}

/** `parsed` is what the head has of the changed files, and `compared` the paths of those that `canCompare`. */
export function uncheckedTests(changes: Change[], parsed: SourceFile[], compared: Set<string>): Unchecked[] {
  return changes.flatMap(({ path: file, before, after }) => {
    if (!after || after.sha === before?.sha || !mayBeCode(file)) return [];
    const own = parsed.find(({ path }) => path === file);
    const checks: Unchecked["checks"] = [];
    if (before && !compared.has(file)) checks.push("expectations");
    if (!own || hidesItsTests(own)) checks.push("hollow-tests");
    if (!own) checks.push("shortcuts");
    return checks.length > 0 ? [{ file, checks }] : [];
  });
}

export function uncheckedSource(changes: Change[], edits: SourceEdit[], owesRed: boolean): Unchecked[] {
  const present = new Set(changes.filter(({ after }) => after).map(({ path }) => path));
  return edits
    .filter(({ path, after }) => !after && present.has(path) && mayBeCode(path))
    .map(({ path: file }) => ({ file, checks: owesRed ? ["mutants", "shortcuts"] : ["shortcuts"] }));
}
