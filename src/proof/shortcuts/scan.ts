import { distinct } from "../../domain/lists.ts";
import type { ProofFinding } from "../../domain/outputs/proof.ts";
import { canonical } from "../../syntax/canonical.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import { is } from "../../syntax/shapes.ts";
import { onlyIn } from "../expectations/side-by-side.ts";
import { detectsTests } from "./detection.ts";
import { equalsEverything } from "./equality.ts";
import { endsProcess } from "./exits.ts";
import { patchesMachinery } from "./machinery.ts";

/** The same files on the two trees. */
export interface Versions {
  before: SourceFile[];
  after: SourceFile[];
}

type Rule = [code: string, does: string, fits: (node: Node) => boolean];

/** A finding that quotes a line. `mend` is what to do about it, short of an approval. */
export function findingAt(
  { file, line }: Pick<Node, "file" | "line">,
  code: string,
  says: string,
  mend: string,
): ProofFinding {
  const shown = `${file.text.split("\n", line).at(-1)}`.trim().slice(0, 160);
  const fix = `${mend}, or have a maintainer approve it.`;
  return { code, level: "needs-approval", message: `${says}: ${shown}`, fix, file: file.path, line };
}

/** What the rules find on the head and did not find on the base. Code that has only moved is not new. */
function added(
  { before, after }: Versions,
  [code, does, fits]: Rule,
  isSkipped: (node: Node) => boolean,
): ProofFinding[] {
  const matches = (files: SourceFile[]): Node[] =>
    files.flatMap(({ root }) => root.find((node) => !isSkipped(node) && fits(node), isSkipped));
  const found = onlyIn(matches(after), matches(before), (node) => canonical(node));
  return distinct(found, ({ file, line }) => `${file.path}:${line}`).map((node) =>
    findingAt(node, code, `Added code ${does}`, "Remove it"),
  );
}

/** Code that gets tests to pass by other means than being right. */
export function scan(source: Versions, tests: Versions): ProofFinding[] {
  const testText = tests.after.map(({ text }) => text).join("\n");
  const shared = (inSource: boolean): Rule[] => [
    [
      "patches-tests",
      "changes the machinery that runs or judges the tests",
      (node) => patchesMachinery(node, inSource),
    ],
    ["exits-early", "can end the process as if all had gone well", (node) => endsProcess(node, inSource)],
  ];
  const sourceRules: Rule[] = [
    ...shared(true),
    ["detects-tests", "asks whether it is under test", (node) => detectsTests(node, testText)],
    ["equals-everything", "makes a value equal to anything", equalsEverything],
  ];
  const testRules: Rule[] = [...shared(false), ["focused-test", "keeps other tests from running", is.focus]];
  return [
    ...sourceRules.flatMap((rule) => added(source, rule, (node) => is.docstring(node) || is.inlineTest(node))),
    ...testRules.flatMap((rule) => added(tests, rule, is.docstring)),
  ];
}
