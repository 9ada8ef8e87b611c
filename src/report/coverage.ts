import type { CoverageRow, OutputOf } from "../domain/outputs.ts";
import { at } from "../domain/plan.ts";
import { accepted, type State } from "../pipeline/state.ts";
import { attentionLines, MARKDOWN } from "./attention.ts";
import { goalSection } from "./plan.ts";
import { count } from "./summary.ts";
import { code, details, inline, table } from "./text.ts";

/** Long lists are split into sections this long, so that a size limit cuts off only their end. */
const ROWS = 40;

export function coverageSections(
  state: State,
  output: OutputOf<"coverage">,
): Record<"attention" | "table" | "evidence", string[]> {
  const texts = new Map(
    [...(state.plan?.requirements ?? []), ...(state.plan?.tasks.flatMap((task) => task.criteria) ?? [])].map(
      ({ id, text }) => [id, inline(text, 400)],
    ),
  );
  const attention = chunks(attentionLines(state, output, MARKDOWN)).map((lines) =>
    lines.map((line) => `- ${line}`).join("\n"),
  );
  const rows = output.rows.map((row) => [row.requirement, texts.get(row.requirement) ?? "", result(row)]);
  return {
    attention: attention.length > 0 ? ["### Worth a look", ...attention] : [],
    table: [
      "### Requirements",
      ...chunks(rows).map((part) => table(["Id", "Requirement", "Result"], part)),
      goalSection(state, "Goal, met"),
    ],
    evidence: [
      ...output.rows.map((row) =>
        details(
          `Evidence for ${row.requirement}`,
          row.criteria.map((met) => criterionLines(met, texts.get(met.id))).join("\n"),
        ),
      ),
      details("Tasks and commits", commitLines(state)),
    ],
  };
}

function result({ status, reason, criteria }: CoverageRow): string {
  if (status === "missing") return `❌ missing. ${inline(reason ?? "")}`;
  if (status === "attested")
    return `👁 attested at ${criteria.flatMap(({ location }) => (location ? code(at(location)) : [])).join(", ")}`;
  const checks = new Map(
    criteria.flatMap(({ tests, command }) => [
      ...tests.map(({ id, red }) => [id, red] as const),
      ...(command ? [[command.text, command.red] as const] : []),
    ]),
  );
  const red = [...checks.values()].filter(Boolean).length;
  const noun = criteria.some(({ command }) => command) ? "check" : "test";
  return `✅ proven by ${count(checks.size, noun)}; ${red > 0 ? `${red} failed without the change` : "it held before the change too"}`;
}

function criterionLines({ id, tests, command, location }: CoverageRow["criteria"][number], text = ""): string {
  const outcome = (red: boolean): string => (red ? "red, then green" : "green");
  return [
    `- **${id}** ${text}`,
    ...tests.map((test) => `  - ${code(test.id)}: ${outcome(test.red)}`),
    ...(command ? [`  - ${code(command.text)}: ${outcome(command.red)}`] : []),
    ...(location ? [`  - seen at ${code(at(location))}; no test shows it`] : []),
  ].join("\n");
}

function commitLines(state: State): string {
  const titles = new Map(state.plan?.tasks.map(({ id, title }) => [id, title]));
  return accepted(state, "work")
    .map(({ task, summary, commits }) => {
      const list = commits.map(({ phase, sha }) => `${phase} ${sha.slice(0, 10)}`).join(", ");
      return `- **${task} ${inline(titles.get(task) ?? "")}** (${list}). ${inline(summary, 1_000)}`;
    })
    .join("\n");
}

function chunks<T>(items: T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / ROWS) }, (_, index) =>
    items.slice(index * ROWS, (index + 1) * ROWS),
  );
}
