import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { details, fit, inline, markdown } from "../../text/escape.ts";
import { paragraphs } from "../../text/wording.ts";
import { gateTable } from "../github/comments.ts";
import type { Links } from "../github/links.ts";
import { coverageOf, coverageSections } from "../sections/coverage.ts";
import { documentLinks } from "../sections/documents.ts";
import { pictureSections } from "../sections/pictures.ts";
import { scopeLines } from "../sections/plan.ts";
import { qualityOf } from "../sections/quality.ts";
import { costLine, coverageLine } from "../sections/summary.ts";
import { layOut } from "../templates/layouts.ts";
import { motiveOf, referenceOf, rootCauses, startOf, summaryOf, testsLine } from "./answers.ts";
import { hasReference, referenceLine } from "./reference.ts";

const FOLD = "Requirements, evidence and cost";

export function judgedCoverage(state: State): OutputOf<"coverage"> {
  const coverage = coverageOf(state);
  if (!coverage) throw new Error("There is no coverage report before gate 8");
  return coverage;
}

/**
 * The coverage report, cut to `max` characters. `links` is null when the board is not where the report is read.
 * It does not repeat what is `said` elsewhere in the description.
 */
export function coverageReport(state: State, links: Links | null, max = Number.POSITIVE_INFINITY, said = ""): string {
  const coverage = judgedCoverage(state);
  const { attention, proven, evidence } = coverageSections(state, coverage);
  const reference = referenceOf(state, coverage);
  const unsaid = (text: string): string => (said.replaceAll("\r\n", "\n").includes(text) ? "" : text);
  const full = links && `[The full report](${links.report("8-finish")})`;
  const rest = full ? `${full} has the rest.` : "`dg report` prints the rest.";
  const pictures = pictureSections(qualityOf(state), links?.page.bind(links));
  const framed = layOut(state, "pull-request", {
    title: inline(state.request.title, 200),
    summary: unsaid(summaryOf(state)),
    why: unsaid(motiveOf(state)),
    root_cause: rootCauses(state).map(unsaid),
    closes: reference && !hasReference(said, reference) ? referenceLine(reference) : "",
    report: [unsaid(startOf(state)), documentLinks(state, links), ...pictures, ...attention],
    run: state.run,
    cost: costLine(state),
  });
  // The verdict comes before anything that a layout says, so that none can bury it or push it past the limit.
  const verdict = `**${coverageLine(coverage.rows, state.deferrals)}** at ${coverage.head.slice(0, 10)}: ${testsLine(coverage)}`;
  const shown = fit([verdict, ...framed], max, rest);
  const folded = [
    state.spec ? scopeLines(state, markdown(300)).slice(0, 2).join(" ") : "",
    ...proven,
    details(
      "Gates and cost",
      `${gateTable(state, links)}\n\n${costLine(state)}.${full ? ` ${full} is on the run's board.` : ""}`,
    ),
    links ? redCommitsLine(state, links) : "",
    ...evidence,
  ];
  const room = max - paragraphs(shown, details(FOLD, "")).length;
  return room < rest.length || shown.endsWith(rest) ? shown : paragraphs(shown, details(FOLD, fit(folded, room, rest)));
}

function redCommitsLine(state: State, links: Links): string {
  const reds = accepted(state, "work").flatMap(({ task, commits }) =>
    commits.flatMap(({ sha, onBoard }) => (onBoard ? `${task} [red ${sha.slice(0, 10)}](${links.ofCommit(sha)})` : [])),
  );
  return reds.length > 0 ? `The tests as they failed are kept on the board: ${reds.join(", ")}.` : "";
}
