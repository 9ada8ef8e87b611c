import type { Entry, EventOf } from "../../domain/events.ts";
import { type Gate, gateNumber } from "../../domain/gate.ts";
import { stepNamed } from "../../pipeline/flows/flows.ts";
import type { State } from "../../pipeline/state.ts";
import { count, dollars, firstLine } from "../../text/wording.ts";
import { deploymentLine } from "./deployment.ts";
import { fieldsOf } from "./fields.ts";
import { pluginLine } from "./plugins.ts";

/** Returns a function that puts an event into plain words. It must be given the log in order, from its start. */
export function narrator(state: State): (entry: Entry) => string {
  const flow = state.definition;
  const gates = new Map<string, Gate | undefined>();
  const batches = new Map<string, string[]>();
  return (entry) => {
    switch (entry.type) {
      case "run.started":
        return `${entry.by} started the ${entry.flow} flow, with the ${entry.definition.pack} pack`;
      case "command.received":
        return `${entry.by} gave the command ${entry.name}`;
      case "flow.revised":
        return "From here on, changes are judged as revisions";
      case "step.skipped":
        return `${entry.unit} has nothing to do`;
      case "batch.opened":
        batches.set(entry.batch, entry.tasks);
        return `Batch ${entry.batch} is ${entry.tasks.join(", ")}`;
      case "batch.finished":
        return `${batches.get(entry.batch)?.join(", ")} done. Checkpoint ${entry.head.slice(0, 10)}. ${entry.drift.join(" ") || "No drift."}`;
      case "step.assigned":
        gates.set(entry.attempt, stepNamed(flow, entry.step).gate);
        return `${entry.attempt} is due`;
      case "step.claimed":
        return `${entry.attempt} began in job ${entry.job.id}${entry.sandboxed ? "" : ", without the sandbox"}`;
      case "step.finished":
        return ending(entry, gates.get(entry.attempt));
      case "step.saved":
        return `${entry.attempt} saved its work on ${count(entry.draft.files.length, "file")}`;
      case "step.discarded":
        return `The result of ${entry.attempt} no longer applied, and was discarded${entry.draft ? ". Its files are kept" : ""}`;
      case "step.died":
        return `The job for ${entry.attempt} ended without a result`;
      case "step.retried":
        return `${entry.unit} is tried again`;
      case "step.reused":
        return `What ${entry.unit} judged is unchanged, so its verdict stands`;
      case "step.excused":
        return `${entry.unit}: ${entry.summary}`;
      case "steps.reopened": {
        const stale = entry.stale.length > 0 ? ` STALE: ${entry.stale.join(", ")}.` : "";
        return `Back${entry.targets.length > 0 ? ` to ${entry.targets.join(", ")}` : ""}: ${entry.why}.${stale}`;
      }
      case "plan.proposed":
        return `Plan ${entry.number} is proposed`;
      case "plan.approved":
        return `Plan ${entry.number} ${entry.order ? `approved by ${entry.order.by}` : "taken without waiting"}`;
      case "document.adopted":
        return `${entry.unit} is taken from run ${entry.run}`;
      case "confirmation.carried":
        return `${entry.unit} is not asked for, since its documents were carried over`;
      case "documents.proposed":
        return `${entry.unit} waits for a person`;
      case "documents.approved":
        return `${entry.order.by} approved the documents`;
      case "documents.revised":
      case "plan.revised":
      case "plan.steered":
        return `${entry.by} asked for a revision: ${entry.text}`;
      case "question.asked":
        return `Question: ${entry.question}`;
      case "question.answered":
        return `${entry.by} answered: ${entry.text}`;
      case "mcp.asked":
        return "Consent is needed for the MCP servers";
      case "mcp.answered":
        return `${entry.order.by} ${entry.given ? "gave" : "withheld"} consent for the MCP servers`;
      case "mcp.changed":
        return "The MCP servers have changed since they were shown";
      case "finding.waived":
        return `${entry.order.by} waived ${entry.id}: ${entry.reason}`;
      case "feedback.received":
        return `${entry.by} passed on ${count(entry.items.length, "piece")} of feedback`;
      case "ci.failed":
        return `CI failed: ${[...entry.mending, ...entry.unmended.map(({ title }) => title)].join(", ")}`;
      case "spec.changed":
        return `The spec changed to ${entry.hash}: ${entry.added.length} added, ${entry.reworded.length} reworded, ${entry.removed.length} removed`;
      case "gaps.found":
        return `Not proven: ${entry.requirements.join(", ")}`;
      case "requirements.deferred":
        return `${entry.order.by} decided "${entry.decision}" for ${entry.requirements.join(", ")}`;
      case "gaps.settled":
        return "Every requirement that is not proven has a decision";
      case "goal.set":
        return `${entry.by} set the goal: ${entry.text}`;
      case "loop.set":
        return `${entry.by} set the loop ${entry.minutes ? `to ${entry.minutes} minutes` : "off"}`;
      case "sync.requested":
        return `${entry.by} asked for the base branch to be merged in`;
      case "budget.changed":
        return `${entry.by} set the cap to ${dollars(entry.cap.dollars)} and ${count(entry.cap.minutes, "runner minute")}`;
      case "head.moved":
        return `Somebody moved the work branch to ${entry.head.slice(0, 10)}`;
      case "work.held":
        return "The work branch could not be pushed, so its commits wait on the board";
      case "work.pushed":
        return "The work branch was pushed from the board";
      case "work.offered":
        return "The pull request's branch refused the push, so the change is offered in a review";
      case "base.renamed":
        return `The base branch is now ${entry.branch}`;
      case "pull.retargeted":
        return entry.to
          ? `Pull request ${entry.to.pull} has the base ${entry.to.branch}, which was not judged`
          : "No pull request has another base any more";
      case "issue.gone":
        return "The issue was transferred or deleted";
      case "run.reopened":
        return "The pull request is open again, and so is the run";
      case "post.claimed":
        return `Posting ${entry.key}`;
      case "post.made":
        return `Posted ${entry.key}: ${entry.url}`;
      case "deployment.claimed":
        return `Dispatching ${entry.workflow}`;
      case "deployment.released":
        return "GitHub refused the dispatch for its rate limit, so it will be tried again";
      case "deployment.started":
        return `The deployment runs at ${entry.url}`;
      case "deployment.ended":
        return deploymentLine(entry);
      case "run.stopped":
        return entry.message;
      case "run.paused":
      case "run.resumed":
        return `${entry.by} ${entry.type.slice("run.".length)} the run`;
      case "plugin.discovered":
      case "plugin.activated":
      case "plugin.ran":
      case "plugin.failed":
      case "plugin.skipped":
        return pluginLine(entry);
      case "run.ready":
        return "Every gate has passed";
      case "run.published":
        return "People can see all of the above";
      case "run.ended":
        return entry.note;
      default:
        return fromFields(entry);
    }
  };
}

function ending(entry: EventOf<"step.finished">, gate: Gate | undefined): string {
  const { attempt, outcome } = entry;
  if (outcome.kind === "continue") return `${attempt} continues in a new job`;
  if (outcome.kind === "question") return `${attempt}: NEEDS_CONTEXT`;
  if (outcome.kind !== "verdict") return `${attempt} stopped`;
  const { verdict } = outcome;
  const judged = gate ? `Gate ${gateNumber(gate)} ${verdict.passed ? "passed" : "rejected"}` : "Ended";
  // The expert's own page shows only its latest attempt.
  const why = verdict.passed ? "" : `. ${firstLine(verdict.reasons[0] ?? "")}`;
  return `${judged} ${attempt} (${expertStatus(entry)}): ${verdict.summary}${why}`;
}

/** How the expert itself ended, whatever the gate then made of it. */
function expertStatus({ blocked, remarks }: EventOf<"step.finished">): string {
  if (blocked) return "BLOCKED";
  if (!remarks) return "by code";
  return remarks.concerns.length > 0 ? "DONE_WITH_CONCERNS" : "DONE";
}

function fromFields({ type, at, writer, ...fields }: Entry): string {
  return [type.replaceAll(".", " "), ...fieldsOf(fields)].join(" · ");
}
