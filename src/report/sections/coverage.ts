import type { CoverageRow, OutputOf } from "../../domain/outputs/outputs.ts";
import { at } from "../../domain/outputs/plan.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { chunks, code, details, fence, fit, inline, markdown, plain, table } from "../../text/escape.ts";
import { bullets, count } from "../../text/wording.ts";
import type { Links } from "../github/links.ts";
import { attentionOf, NOTES, TO_JUDGE } from "./attention.ts";
import { pagesShowing } from "./pictures.ts";
import { goalSection, statementOf } from "./plan.ts";
import { pluginReports } from "./plugins.ts";
import { qualityOf, qualityTable, stepsNotRunOf, stepsNotRunTable } from "./quality.ts";

/** With more proven requirements than this, their table is folded too. */
const UNFOLDED_ROWS = 12;
const HEADER = ["Id", "Requirement", "Result"];

/** Gate 8's latest findings, whether or not it passed. */
export function coverageOf({ units }: State): OutputOf<"coverage"> | undefined {
  return [...units.values()].map(({ latest }) => latest).find((output) => output?.kind === "coverage");
}

/** What needs a reviewer's eye, then what is proven, then the evidence. Long lists are split, so that a size limit cuts only their end. */
export function coverageSections(
  state: State,
  output: OutputOf<"coverage">,
): Record<"attention" | "proven" | "evidence", string[]> {
  const tasks = state.plan?.tasks ?? [];
  const requirements = new Map(state.plan?.requirements.map((requirement) => [requirement.id, requirement]));
  const works = new Map(accepted(state, "work").map((work) => [work.task, work]));
  const criteria = new Map(
    tasks.flatMap(({ id: task, criteria: own }) =>
      own.map(({ id, text }) => [id, { text, task, work: works.get(task) }] as const),
    ),
  );
  const cells = (row: CoverageRow): string[] => [
    inline(row.requirement),
    statementOf(requirements.get(row.requirement)?.text),
    result(state, row),
  ];
  const tables = (rows: CoverageRow[]): string[] => chunks(rows).map((part) => table(HEADER, part.map(cells)));
  const headed = (heading: string, sections: string[]): string[] =>
    sections.length > 0 ? [`### ${heading}`, ...sections] : [];

  const evidenceFor = (row: CoverageRow): string => {
    const source = requirements.get(row.requirement)?.source;
    const lines = row.criteria.flatMap(({ id, tests, command, location }) => {
      const { text = "", task, work } = criteria.get(id) ?? {};
      const outcome = (red: boolean): string => (red ? "red, then green" : "green");
      return [
        `  - **${id}** ${inline(text, 400)} (${task}${work ? `: ${commitList(work)}` : ""})`,
        ...tests.map((test) => `    - ${code(test.id)}: ${outcome(test.red)}`),
        ...(command ? [`    - ${code(command.text)}: ${outcome(command.red)}`] : []),
        ...(location ? [`    - seen at ${code(at(location))}; no test shows it`] : []),
      ];
    });
    return [
      `- **${inline(row.requirement)}**, ${row.status}${source ? `, from ${code(at(source))}` : ""}`,
      ...lines,
    ].join("\n");
  };

  const proven = output.rows.filter(({ status }) => status === "proven");
  const others = [
    ...output.rows.filter(({ status }) => status === "missing"),
    ...output.rows.filter(({ status }) => status === "attested"),
  ];
  const { toJudge, notes } = attentionOf(state, output, markdown());
  const range = (rows: CoverageRow[]): string =>
    inline([...new Set([rows[0]?.requirement, rows.at(-1)?.requirement])].join(" to "), 200);
  return {
    attention: [
      ...headed("Not proven", tables(others)),
      ...headed(TO_JUDGE, chunks(toJudge).map(bullets)),
      ...chunks(notes).map((part) => details(`${NOTES} (${part.length})`, bullets(part))),
    ],
    proven: [
      ...headed(
        "Proven",
        proven.length <= UNFOLDED_ROWS
          ? tables(proven)
          : chunks(proven).map((part) => details(range(part), tables(part).join())),
      ),
      goalSection(state, "Goal"),
      ...headed(
        "Quality checks",
        [qualityTable(qualityOf(state)), stepsNotRunTable(stepsNotRunOf(state))].filter(Boolean),
      ),
    ],
    evidence: [
      ...pluginReports(state).map(({ title, text }) => details(inline(title), fence(text))),
      ...chunks(output.rows, 10).map((rows) =>
        details(`Evidence for ${range(rows)}`, rows.map(evidenceFor).join("\n")),
      ),
      ...chunks(taskLines(state), 10).map((lines) => details("Tasks and commits", lines.join("\n"))),
    ],
  };
}

/** An issue for each `debt` decision, with the requirements that it still covers and that are still not proven. */
export function followUpIssues(state: State, links: Links): { key: string; title: string; body: string }[] {
  const requirements = new Map(state.plan?.requirements.map((requirement) => [requirement.id, requirement]));
  const debts = new Map<string, { by: string; rows: CoverageRow[] }>();
  for (const row of coverageOf(state)?.rows ?? []) {
    const deferral = state.deferrals.get(row.requirement);
    if (row.status !== "missing" || deferral?.decision !== "debt") continue;
    const debt = debts.get(deferral.order.id) ?? { by: deferral.order.by, rows: [] };
    debt.rows.push(row);
    debts.set(deferral.order.id, debt);
  }
  const item = ({ requirement: id, reason = "" }: CoverageRow): string => {
    const { text, source } = requirements.get(id) ?? {};
    return `- **${inline(id)}** ${statementOf(text)}${source ? ` (${code(at(source))})` : ""}. ${inline(reason)}`;
  };
  return [...debts].map(([order, { by, rows }]) => ({
    key: `debt-${order}`,
    title: plain(
      `Still to prove from "${state.request.title.slice(0, 100)}": ${rows.map(({ requirement }) => requirement).join(", ")}`,
      200,
    ),
    body: fit(
      [
        `${inline(by)} deferred these from #${state.request.issue?.number}:`,
        ...chunks(rows).map((part) => part.map(item).join("\n")),
      ],
      60_000,
      `[The full report](${links.report("8-finish")}) has the rest.`,
    ),
  }));
}

export function deferralNote(state: State, id: string): string {
  const deferral = state.deferrals.get(id);
  if (!deferral || !coverageOf(state)?.rows.some((row) => row.status === "missing" && row.requirement === id))
    return "";
  const issue = state.posts.get(`debt-${deferral.order.id}`)?.made;
  const by = inline(deferral.order.by);
  return {
    next: `another round, asked for by ${by}`,
    debt: `deferred by ${by}${issue ? ` to #${issue.id}` : " as debt"}`,
    ignore: `dropped by ${by}`,
  }[deferral.decision];
}

function result(state: State, row: CoverageRow): string {
  const { requirement, status, reason, criteria } = row;
  const pictured = pagesShowing(state, row).map(code).join(", ");
  if (status === "missing") {
    const note = deferralNote(state, requirement);
    return `${note ? `⏭️ ${note}` : "❌ missing"}. ${inline(reason ?? "")}`;
  }
  if (status === "attested")
    return `👁️ attested at ${criteria.flatMap(({ location }) => (location ? code(at(location)) : [])).join(", ")}${pictured && `, and pictured at ${pictured}`}. The plan said that no test can show it.`;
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

function commitList({ commits }: OutputOf<"work">): string {
  return commits.map(({ phase, sha }) => `${phase} ${sha.slice(0, 10)}`).join(", ");
}

function taskLines(state: State): string[] {
  const titles = new Map(state.plan?.tasks.map(({ id, title }) => [id, title]));
  return accepted(state, "work").map(
    (work) =>
      `- **${titles.has(work.task) ? `${work.task} ${inline(`${titles.get(work.task)}`)}` : "After the review"}** (${commitList(work)}). ${inline(work.summary, 1_000)}`,
  );
}
