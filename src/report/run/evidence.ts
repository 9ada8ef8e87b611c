import type { EventOf } from "../../domain/events.ts";
import type { Evidence, Fact, Output } from "../../domain/outputs/outputs.ts";
import { at, labelOf } from "../../domain/outputs/plan.ts";
import type { Proof } from "../../domain/outputs/proof.ts";
import { count } from "../../text/wording.ts";
import { fieldsOf } from "../sections/fields.ts";
import { figures, headline, UNREAD, uncheckedLines } from "../sections/proof.ts";
import { qualityLines } from "../sections/quality.ts";
import { documentLists } from "./documents.ts";

/** One kind of thing that a verdict rests on, a line for each. */
export interface EvidenceList {
  heading: string;
  items: string[];
}

type Lists = Record<string, string[]>;

export function evidenceOf({ output, draft, remarks }: EventOf<"step.finished">): EvidenceList[] {
  const lists = {
    ...(output && listsOf(output)),
    "Unfinished work": draft?.files,
    Concerns: remarks?.concerns,
    Assumptions: remarks?.assumptions,
  };
  return Object.entries(lists).flatMap(([heading, items]) => (items?.length ? { heading, items } : []));
}

function listsOf(output: Output): Lists {
  switch (output.kind) {
    case "scan": {
      const { baseline, requirements, stack, modules, patterns } = output;
      return {
        "Tests on the base": [`\`${baseline.test}\` (${baseline.runner}): ${baseline.passed} passed`],
        "Already failing": baseline.failing,
        Requirements: requirements.map(({ id, status, text }) => `${id} (${status}) ${text}`),
        Facts: [...stack, ...modules, ...patterns].map(cited),
      };
    }
    case "document":
      return { Summary: [output.document.summary], ...documentLists(output.document) };
    case "plan":
      return {
        Plan: [output.plan.summary],
        Tasks: output.plan.tasks.map(({ id, title, kind, size }) => `${id} ${title} (${kind}, ${size})`),
        "New dependencies": output.plan.newDependencies.map((each) => `${labelOf(each)}: ${each.reason}`),
        "Replies to feedback": output.responses?.map(({ reply }) => reply) ?? [],
      };
    case "architecture": {
      const { responses, contracts, decisions } = output.architecture;
      return {
        Responses: responses.map(({ task, level, note }) => `${task} (${level}): ${note}`),
        Contracts: contracts.map(
          ({ signature, provider, behaviour }) => `\`${signature}\` in ${provider}: ${behaviour}`,
        ),
        Decisions: decisions.map(({ id, title, chosen }) => `${id} ${title}: ${chosen}`),
      };
    }
    case "docs":
      return {
        Contradictions: output.contradictions.map(
          ({ first, second, why }) => `${first.source}: "${first.quote}", ${second.source}: "${second.quote}". ${why}`,
        ),
      };
    case "work":
      return {
        Change: [output.summary],
        "Root cause": output.rootCause ? [output.rootCause] : [],
        ...proofLists(output.proof),
        Criteria: output.evidence.map(shownBy),
        Commits: output.commits.map(({ phase, sha }) => `${phase} \`${sha.slice(0, 10)}\``),
        Files: output.files,
        "Files beyond the plan": (output.extraFiles ?? []).map(({ path, why }) => `${path}: ${why}`),
        "Tests reopened after red": output.reopened,
      };
    case "verification":
      return {
        Suite: output.passed > 0 ? [`${count(output.passed, "test")} passed`] : [],
        "Quality checks": qualityLines(output.quality ?? []),
        Bugs: output.bugs.map((bug) => `${bug.priority} ${bug.title}. Expected: ${bug.expected} Actual: ${bug.actual}`),
        Checks: output.checks.map(
          ({ name, command, passed }) => `${name} ${passed ? "passed" : "failed"}: \`${command}\``,
        ),
        Criteria: output.evidence.map(shownBy),
        "Flaky tests": output.flaky?.map(({ message }) => message) ?? [],
        Withdrawn: output.withdrawn,
      };
    case "review":
      return {
        Findings: output.findings.map((each) => `${each.severity} \`${at(each)}\`: ${each.impact} Fix: ${each.fix}`),
        Withdrawn: output.withdrawn,
      };
    case "rescan":
      return {
        Gaps: output.gaps.map(({ requirement, gap }) => `${requirement}: ${gap}`),
        "Changed files": output.trace.map(({ file, tasks }) => `\`${file}\`: ${tasks.join(", ") || "no task"}`),
      };
    case "sync":
      return { "Changed by a person": output.theirs, "Conflicts resolved": output.resolved };
    case "plugin":
      return {
        Findings: output.findings.map((each) => `${each.file ? `\`${at(each)}\`: ` : ""}${each.message}`),
      };
    case "coverage":
      return proofLists(output.proof);
    default:
      return { Output: fieldsOf(output) };
  }
}

function proofLists(proof: Proof): Lists {
  return {
    Proof: [headline(proof), ...figures(proof).map(([name, value]) => `${name}: ${value}`)],
    "Failed without the change, pass with it": proof.failToPass,
    "Already failing, so not checked": proof.alreadyFailing,
    [UNREAD]: uncheckedLines(proof, (path) => `\`${path}\``),
    "Findings of the proof": proof.findings.map(({ file, message }) => `${file ? `\`${file}\`: ` : ""}${message}`),
  };
}

function cited(fact: Fact): string {
  return `${fact.text} \`${at(fact)}\``;
}

function shownBy({ criterion, tests, location }: Evidence): string {
  return [criterion, [...tests, ...(location ? [at(location)] : [])].join("; ")].filter(Boolean).join(": ");
}
