import type { ProofFinding } from "../../domain/outputs/proof.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import { isTestItem } from "../../syntax/rust.ts";
import { isDocstring } from "../../syntax/shapes.ts";
import { spell } from "../../syntax/spell.ts";
import { detectsTests } from "./detection.ts";
import { equalsEverything } from "./equality.ts";
import { endsProcess } from "./exits.ts";
import { focuses, patchesMachinery } from "./machinery.ts";

/** The same files on the two trees. */
export interface Versions {
  before: SourceFile[];
  after: SourceFile[];
}

interface Rule {
  code: string;
  does: string;
  fits(node: Node): boolean;
}

function shared(inSource: boolean): Rule[] {
  return [
    {
      code: "patches-tests",
      does: "changes the machinery that runs or judges the tests",
      fits: (node) => patchesMachinery(node, inSource),
    },
    {
      code: "exits-early",
      does: "can end the process as if all had gone well",
      fits: (node) => endsProcess(node, inSource),
    },
  ];
}

/** What the rules find on the head and did not find on the base. Code that has only moved is not new. */
function added({ before, after }: Versions, rule: Rule, isSkipped: (node: Node) => boolean): ProofFinding[] {
  const matches = (files: SourceFile[]): Node[] =>
    files.flatMap(({ root }) => root.find((node) => !isSkipped(node) && rule.fits(node), isSkipped));
  const known = new Map<string, number>();
  for (const key of matches(before).map((node) => spell(node))) known.set(key, (known.get(key) ?? 0) + 1);
  const findings = new Map<string, ProofFinding>();
  for (const node of matches(after)) {
    const left = known.get(spell(node)) ?? 0;
    known.set(spell(node), left - 1);
    if (left > 0) continue;
    const { path: file, text } = node.file;
    const shown = `${text.split("\n", node.line).at(-1)}`.trim().slice(0, 160);
    const fix = "Remove it, or have a maintainer approve it.";
    const message = `Added code ${rule.does}: ${shown}`;
    findings.set(`${file}:${node.line}`, {
      code: rule.code,
      level: "needs-approval",
      message,
      fix,
      file,
      line: node.line,
    });
  }
  return [...findings.values()];
}

/** Code that gets tests to pass by other means than being right. */
export function scan(source: Versions, tests: Versions): ProofFinding[] {
  const testText = tests.after.map(({ text }) => text).join("\n");
  const sourceRules: Rule[] = [
    ...shared(true),
    { code: "detects-tests", does: "asks whether it is under test", fits: (node) => detectsTests(node, testText) },
    { code: "equals-everything", does: "makes a value equal to anything", fits: equalsEverything },
  ];
  const testRules = [...shared(false), { code: "focused-test", does: "keeps other tests from running", fits: focuses }];
  const isNotSource = (node: Node): boolean => isDocstring(node) || (node.file.language === "rust" && isTestItem(node));
  return [
    ...sourceRules.flatMap((rule) => added(source, rule, isNotSource)),
    ...testRules.flatMap((rule) => added(tests, rule, isDocstring)),
  ];
}
