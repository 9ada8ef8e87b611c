import { distinct } from "../../../domain/lists.ts";
import type { ProofFinding } from "../../../domain/outputs/proof.ts";
import { canonical } from "../../../syntax/canonical.ts";
import type { Node, SourceFile } from "../../../syntax/node.ts";
import { parse } from "../../../syntax/parse.ts";
import { functionName, is } from "../../../syntax/shapes.ts";
import { readBlobs } from "../../../workspace/git/blobs.ts";
import type { Change, Repository } from "../../../workspace/git/repository.ts";
import { onlyIn } from "../../expectations/side-by-side.ts";
import { nodesIn } from "../functions.ts";
import { findingAt, type Versions } from "../scan.ts";
import { isProduct } from "./product.ts";
import { isStub, marksStub } from "./stubs.ts";
import { swallowsError } from "./swallowed.ts";
import { onlyTested } from "./unused.ts";

const GENERATED = /\b(code generated|do not edit|@generated|auto-?generated)\b/i;

/** The changed files of the product, also those in which only a comment differs. */
export async function readProduct(repository: Repository, changes: Change[], parsed: Versions): Promise<Versions> {
  const own = changes.filter(({ path }) => isProduct(path));
  const known = (side: keyof Versions, path: string): SourceFile | undefined =>
    parsed[side].find((file) => file.path === path);
  const rest = own.filter(({ path }) => !known("before", path) && !known("after", path));
  const textOf = await readBlobs(
    repository,
    rest.flatMap(({ before, after }) => [before, after]),
  );
  const read = async (side: keyof Versions): Promise<SourceFile[]> => {
    const files = await Promise.all(own.map((one) => known(side, one.path) ?? parse(one.path, textOf(one[side]))));
    return files.flatMap((file) => (file && !GENERATED.test(file.text.slice(0, 400)) ? file : []));
  };
  return { before: await read("before"), after: await read("after") };
}

/** Stubs and swallowed errors that the base did not have. */
export function unfinished({ before, after }: Versions, testText: string): ProofFinding[] {
  const functions = nodesIn(after, is.function);
  const count = (files: SourceFile[], code: string): number =>
    files.flatMap(({ text }) => text.split(code).slice(1)).length;
  const isOld = ({ text }: Node): boolean => count(after, text) <= count(before, text);
  // Code that was only moved or edited is not new, so the files must have more of a kind than they had.
  const added = (fits: (node: Node) => boolean): Node[] => {
    const [now, old] = [nodesIn(after, fits), nodesIn(before, fits)];
    return now.length > old.length ? onlyIn(now, old, (node) => canonical(node)) : [];
  };
  const marks = (files: SourceFile[]) =>
    files.flatMap((file) => file.comments.map((comment) => ({ ...comment, file })));
  const stubs = [
    ...added((node) => isStub(node, functions)),
    ...onlyIn(marks(after), marks(before), ({ text }) => text.trim()).filter((mark) => marksStub(mark, mark.file)),
  ];
  const swallows = (node: Node): boolean => swallowsError(node, { testText, isOld, functions });
  return [
    ...distinct(stubs, ({ file, line }) => `${file.path}:${line}`).map((one) =>
      findingAt(one, "left-unfinished", "A part of the new code is left as a stub", "Write it, or take it out"),
    ),
    ...added(swallows).map((one) =>
      findingAt(
        one,
        "swallows-error",
        "Added code hides an error",
        "Pass it on, handle only the one that you expect, or say in a comment why none matters",
      ),
    ),
  ];
}

/** New functions that only their tests call. */
export async function unused(
  repository: Repository,
  head: string,
  { before, after }: Versions,
  testText: string,
): Promise<ProofFinding[]> {
  const old = nodesIn(before, is.function);
  const [names, bodies] = [new Set(old.map(functionName)), new Set(old.map((fn) => fn.get("body")?.text))];
  const added = nodesIn(after, is.function).filter(
    (fn) => !names.has(functionName(fn)) && !bodies.has(fn.get("body")?.text),
  );
  return (await onlyTested(repository, head, added, testText)).map((fn) =>
    findingAt(
      fn,
      "unused-code",
      "A new function is tested, but nothing calls or exports it",
      "Call it where it is needed, or export it from the package",
    ),
  );
}
