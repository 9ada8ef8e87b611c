import { at } from "../../domain/outputs/plan.ts";
import type { Proof, ProofFinding, Unchecked } from "../../domain/outputs/proof.ts";
import { code, details, fence, fit, inline, logLine, paragraph, table } from "../../text/escape.ts";
import { bullets, count, firstOf, paragraphs } from "../../text/wording.ts";

const MEANINGS: Record<Proof["verdict"], string> = {
  failed: "a test fails on the change",
  unproven: "the tests do not show that the change works",
  "needs-approval": "the change alters what is checked, or may take a short cut",
  proven: "tests that fail without the change pass with it",
  preserved: "the tests that passed before still pass, and no red is owed",
};
export const COARSE: Record<NonNullable<Proof["evidence"]>, string> = {
  file: "coarse, since a file that gives only an exit code counts as one test",
  command: "coarse, since a command that gives only an exit code counts as one test",
};
const NOT_DONE: Record<Unchecked["checks"][number], string> = {
  mutants: "no mutants",
  expectations: "old tests compared only line by line",
  "hollow-tests": "no search for tests that cannot fail",
  shortcuts: "no search for short cuts",
};
export const UNREAD = "Code that could not be read, so not fully checked";
const LEVELS: ProofFinding["level"][] = ["failed", "unproven", "needs-approval", "note"];
const MOST_TESTS = 10;
const COLUMN = 56;

export function holds({ verdict }: Proof): boolean {
  return verdict === "proven" || verdict === "preserved";
}

export function headline({ verdict }: Proof): string {
  return `${verdict}: ${MEANINGS[verdict]}.`;
}

function worstFirst({ findings }: Proof): ProofFinding[] {
  return LEVELS.flatMap((level) => findings.filter((finding) => finding.level === level));
}

export function figures({
  passed,
  failToPass,
  mutants,
  coverage,
  evidence,
  unchecked,
}: Proof): [name: string, value: string][] {
  const figures: [string, string][] = [
    ["Tests", `${passed} passed, ${failToPass.length} of them only with the change`],
    [
      "Mutants",
      mutants
        ? `${mutants.killed} killed, ${mutants.survived} survived, of ${mutants.tried} tried (${mutants.possible} possible)`
        : "none run",
    ],
    ["Coverage", coverage ? `${coverage.covered} of ${coverage.changed} changed lines` : "not measured"],
  ];
  if (evidence) figures.push(["Evidence", COARSE[evidence]]);
  if (unchecked) figures.push(["Unread", `${count(unchecked.length, "changed file")}, not fully checked`]);
  return figures;
}

/** The old code beside the new or, where a line is too long for that, above it. */
function comparison({ before, after, level }: ProofFinding): string[] {
  if (before === undefined || after === undefined) return [];
  if (level === "note") return [`It is now: ${before || "(removed)"}`];
  const [left, right] = [
    ["Old", ...(before || "(nothing)").split("\n")],
    ["New", ...(after || "(nothing)").split("\n")],
  ];
  const width = Math.max(...left.map((line) => line.length));
  if (width > COLUMN)
    return [left, right].flatMap(([title, ...lines]) => [`${title}:`, ...lines.map((line) => `  ${line}`)]);
  return (left.length > right.length ? left : right).map(
    (_, index) => `${(left[index] ?? "").padEnd(width)} | ${right[index] ?? ""}`,
  );
}

/** Each file with the checks that it went without. `shown` escapes its path. */
export function uncheckedLines({ unchecked = [] }: Proof, shown = (path: string): string => path): string[] {
  return unchecked.map(({ file, checks }) => `${shown(file)}: ${checks.map((check) => NOT_DONE[check]).join(", ")}`);
}

function testLists(proof: Proof): [title: string, ids: string[]][] {
  const { failToPass, alreadyFailing } = proof;
  const some = (ids: string[]): string[] => firstOf(ids, MOST_TESTS, (more) => `and ${more} more`);
  const lists: [string, string[]][] = [
    ["Failed without the change, pass with it", some(failToPass)],
    ["Already failing, so not checked", some(alreadyFailing)],
    [UNREAD, some(uncheckedLines(proof))],
  ];
  return lists.filter(([, ids]) => ids.length > 0);
}

export function proofLines(proof: Proof): string[] {
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  return [
    headline(proof),
    ...worstFirst(proof).flatMap((finding) => [
      "",
      `${at(finding)} [${finding.level}] ${finding.code}`.trim(),
      ...indented([...finding.message.split("\n"), ...indented(comparison(finding)), `Fix: ${finding.fix}`]),
    ]),
    ...testLists(proof).flatMap(([title, ids]) => ["", `${title}:`, ...indented(ids)]),
    "",
    ...figures(proof).map(([name, value]) => `${`${name}:`.padEnd(10)}${value}`),
  ];
}

/** The same for a job's summary. `outcome` says, in Markdown, what follows from the verdict. */
export function proofSummary(proof: Proof, outcome: string): string {
  const findings = worstFirst(proof).map((finding) => {
    const shown = comparison(finding).join("\n");
    const title = `**${finding.level}** ${finding.file ? code(at(finding)) : ""}`.trim();
    return paragraphs(title, paragraph(finding.message, 1500), shown && fence(shown), `Fix: ${inline(finding.fix)}`);
  });
  const lists = testLists(proof).map(([title, ids]) => details(title, bullets(ids.map(code))));
  const sections = [`## ${headline(proof)}`, outcome, table(["", ""], figures(proof)), ...lists, ...findings];
  return fit(sections, 200_000, "The rest is in the job's log.");
}

/** Workflow commands that put each finding on its line of the pull request. */
export function annotations(proof: Proof, accepted: boolean): string[] {
  const encoded = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  return worstFirst(proof).map(({ level, code, file, line, message, fix }) => {
    const kind = level === "note" ? "notice" : accepted ? "warning" : "error";
    const properties = Object.entries({ title: code, file, line }).flatMap(([name, value]) =>
      value ? `${name}=${encoded(logLine(`${value}`), /[%:,]/g)}` : [],
    );
    return `::${kind} ${properties.join(",")}::${encoded([...message.split("\n"), fix].map(logLine).join("\n"), /[%\n]/g)}`;
  });
}
