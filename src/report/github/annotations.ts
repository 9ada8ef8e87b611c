import type { Gate } from "../../domain/gate.ts";
import type { Output, OutputOf } from "../../domain/outputs/outputs.ts";
import type { Proof } from "../../domain/outputs/proof.ts";
import type { QualityResult } from "../../domain/outputs/quality.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import type { State } from "../../pipeline/state.ts";
import { clean, plain } from "../../text/escape.ts";

const LEVELS = ["failure", "warning", "notice"] as const;
type Level = (typeof LEVELS)[number];

/** A note on one line of a check run's commit. GitHub shows it as plain text. */
export interface Annotation {
  path: string;
  start_line: number;
  end_line: number;
  annotation_level: Level;
  title: string;
  message: string;
}

const WEIGHT = { Critical: 0, High: 0, Medium: 1, Low: 2, P0: 0, P1: 0, P2: 1, P3: 2 } as const;
/** GitHub takes 255 characters, and 64 KB. */
const MAX_TITLE = 200;
const MAX_MESSAGE = 4_000;

/** What a gate found, worst first. Nothing that a passed gate let through is marked as a failure. */
export function annotationsOf(gate: Gate, passed: boolean, run?: State): Annotation[] {
  const outputs = [...(run?.units.values() ?? [])].flatMap(({ step, latest }) =>
    run && latest && stepOf(run, { step }).gate === gate ? latest : [],
  );
  return outputs
    .flatMap(ofOutput)
    .map(
      (note): Annotation =>
        passed && note.annotation_level === "failure" ? { ...note, annotation_level: "warning" } : note,
    )
    .sort((a, b) => LEVELS.indexOf(a.annotation_level) - LEVELS.indexOf(b.annotation_level));
}

type Bug = OutputOf<"verification">["bugs"][number];

function ofOutput(output: Output): Annotation[] {
  switch (output.kind) {
    case "review":
      return output.findings.map(({ id, file, line, severity, category, impact, fix }) =>
        note(file, line, LEVELS[WEIGHT[severity]], `${id}: ${severity} (${category})`, [impact, `Fix: ${fix}`]),
      );
    case "verification":
      return [...output.bugs.flatMap(ofBug), ...(output.quality ?? []).flatMap(ofCheck)];
    case "plugin":
      return output.findings.flatMap(({ file, line, message }) =>
        file ? note(file, line ?? 1, "failure", "A plugin's finding", [message]) : [],
      );
    case "work":
    case "coverage":
      return ofProof(output.proof);
    default:
      return [];
  }
}

/** A bug has no line of its own. Its test's id begins with a file. */
function ofBug({ priority, title, steps, expected, actual, test }: Bug): Annotation[] {
  const lines = [steps, `Expected: ${expected}`, `Actual: ${actual}`];
  const [file] = test?.split(" > ") ?? [];
  return file ? [note(file, 1, LEVELS[WEIGHT[priority]], `${priority}: ${title}`, lines)] : [];
}

function ofCheck({ check, places = [] }: QualityResult): Annotation[] {
  return places.map(({ file, line, message }) => note(file, line, "failure", `The ${check} check`, [message]));
}

function ofProof({ findings }: Proof): Annotation[] {
  return findings.flatMap(({ file, line, level, code, message, fix }) =>
    file ? note(file, line || 1, level === "note" ? "notice" : "failure", code, [message, `Fix: ${fix}`]) : [],
  );
}

function note(path: string, line: number, level: Level, title: string, lines: string[]): Annotation {
  const message = [...clean(lines.join("\n"))].slice(0, MAX_MESSAGE).join("");
  return { path, start_line: line, end_line: line, annotation_level: level, title: plain(title, MAX_TITLE), message };
}
