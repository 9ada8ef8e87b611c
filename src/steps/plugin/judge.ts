import { z } from "zod";
import { orElse } from "../../domain/errors/or-else.ts";
import { at } from "../../domain/outputs/plan.ts";
import { callName, type PluginCall, PluginFinding } from "../../domain/plugins.ts";
import { findingId } from "../../expert/judging/allowances.ts";
import { type Author, sendToAuthors } from "../../expert/judging/authors.ts";
import type { Judgement } from "../../expert/step.ts";
import { cut } from "../../text/escape.ts";
import { count, firstOf } from "../../text/wording.ts";
import type { Answer, Reading } from "./invoke.ts";

const MAX_LISTED = 50;

const GateAnswer = z.strictObject({ findings: z.array(PluginFinding), summary: z.string().trim().optional() });
type GateAnswer = z.infer<typeof GateAnswer>;

export function readAnswer({ stdout, exitCode }: Answer): Reading<GateAnswer> {
  const parsed = parse(stdout);
  // Checkers often exit with 1 when they have found something.
  if (exitCode !== 0 && !parsed?.data?.findings.length) return { fault: `crashed with exit code ${exitCode}` };
  if (!parsed) return { fault: stdout.trim() ? "printed something other than one JSON value" : "printed nothing" };
  if (parsed.success) return { value: parsed.data, text: "" };
  const [issue] = parsed.error.issues;
  return {
    fault: `gave an answer that is not valid (${cut(`${issue?.path.join(".") || "at the top"}: ${issue?.message}`, 200)})`,
  };
}

function parse(text: string): z.ZodSafeParseResult<GateAnswer> | undefined {
  return orElse(() => GateAnswer.safeParse(JSON.parse(text)), undefined);
}

interface Case {
  call: PluginCall;
  answer: GateAnswer;
  waived(id: string): boolean;
  authorOf(file: string): Author;
}

/** It passes when no finding is left. `findings` are those that the log keeps. */
export function judgeAnswer({ call, answer, waived, authorOf }: Case): {
  ending: Judgement;
  findings: PluginFinding[];
} {
  const all = answer.findings.map(({ message, file, line }) => ({
    message: cut(message, 1_000),
    file: file && cut(file.replace(/^\.\//, ""), 500),
    line,
  }));
  const ids = idsOf(call, all);
  const idOf = (finding: PluginFinding): string => `${ids.get(finding)}`;
  const open = all.filter((finding) => !waived(idOf(finding)));
  const findings = open.slice(0, MAX_LISTED);
  if (open.length === 0) {
    const summary =
      all.length > 0 ? `${count(all.length, "finding")}, waived` : cut(answer.summary || "No finding", 200);
    return { findings, ending: { kind: "pass", summary } };
  }
  const authors = findings.map(({ file }) => authorOf(file ?? ""));

  const reasons = open.map((finding) => ({
    id: idOf(finding),
    text: `${call.name}${finding.file ? ` at ${at(finding)}` : ""}: ${finding.message}`,
  }));
  const summary = `${callName(call)} has ${count(open.length, "finding")}`;
  // Waiving those that are listed must not pass those that are not.
  const waivable = open.length > MAX_LISTED ? undefined : findings.map(idOf);
  return { findings, ending: { ...sendToAuthors(authors, summary, firstOf(reasons, MAX_LISTED)), waivable } };
}

/** Like findings in a file are told apart by their order, since later work moves their lines and a waiver must last. */
function idsOf({ name }: PluginCall, findings: PluginFinding[]): Map<PluginFinding, string> {
  const seen = new Map<string, number>();
  const ids = new Map<PluginFinding, string>();
  for (const finding of findings) {
    const kind = JSON.stringify([finding.file, finding.message]);
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    ids.set(finding, findingId(name, kind, seen.get(kind)));
  }
  return ids;
}
