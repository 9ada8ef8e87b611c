import { createHash } from "node:crypto";
import { count, dollars } from "../../text/wording.ts";
import type { RunRecord } from "../run/record.ts";
import { NOTES, TO_JUDGE } from "../sections/attention.ts";
import { qualityTally } from "../sections/quality.ts";
import { coverageCard } from "./coverage.ts";
import { flowCard } from "./flow.ts";
import { badge, duration, icon, meter, toneOf } from "./marks.ts";
import { type Content, card, html, link, list, Markup, prose, row } from "./markup.ts";
import { picturesCard } from "./pictures.ts";
import sheet from "./style.css?raw";
import { type Timeline, timelineCard, timelineOf } from "./timeline.ts";
import { verdictsCard } from "./verdicts.ts";

/** A longer list of lines is folded. */
const UNFOLDED_LINES = 12;

/** One file with no script. Its policy allows its own style sheet and the `pictures` inside it, and nothing else. */
export function reportPage(record: RunRecord, pictures = new Map<string, Buffer>()): string {
  // On one line, the sheet keeps its hash whatever is done to the file's line ends.
  const style = sheet.replace(/\s+/g, " ");
  const hash = createHash("sha256").update(style).digest("base64");
  const timeline = timelineOf(record);
  const { request, coverage, attention, toJudge } = record;
  const noted = (id: string, title: string, lines: string[]) =>
    lines.length > 0 && card(id, title, "", folded(count(lines.length, "note"), lines.length, list(lines.map(prose))));
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${hash}'; ${pictures.size > 0 && "img-src data:; "}base-uri 'none'; form-action 'none'">
    <meta http-equiv="x-dns-prefetch-control" content="off">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Run ${record.run}: ${request.title}</title>
    <style>${new Markup(style)}</style></head>
    <body>${header(record)}
    <main>${banner(record)}${figures(record, timeline)}
    ${picturesCard(record, pictures)}<div class="overview">${flowCard(record.steps)}<div>${timelineCard(record, timeline)}${costCard(record)}</div></div>
    ${noted("attention", TO_JUDGE, attention.slice(0, toJudge))}${noted("notes", NOTES, attention.slice(toJudge))}
    ${verdictsCard(record)}${coverage && coverageCard(coverage)}${qualityCard(record)}${recordCard(record)}
    </main></body></html>
    `.source;
}

function header({ run, flow, pack, request, base, head, pullRequest, events }: RunRecord): Markup {
  const facts = [
    `${flow} flow, ${pack} pack`,
    `started by ${request.by}`,
    html`${base.branch} <code>${base.sha.slice(0, 7)}</code>${head !== base.sha && html` to <code>${head.slice(0, 7)}</code>`}`,
    `as of event ${events.length}, ${clock(`${events.at(-1)?.at}`)} UTC`,
    link(pullRequest, "Pull request"),
  ];
  return html`<header><p class="note">Dev-Genius · run ${run}${request.issue !== null && ` · #${request.issue}`}</p>
    <h1>${prose(request.title)}</h1>${list(facts.filter(Boolean))}</header>`;
}

function banner({ status, headline, detail, next, sandboxed }: RunRecord): Markup {
  const commands = next.map((command, index) => html`${index > 0 && " or "}<code>${command}</code>`);
  const lines = detail.length > 0 && html`<pre>${detail.join("\n")}</pre>`;
  return html`<section class="banner ${toneOf(status)}" aria-labelledby="status"><h2 id="status">${icon(status)}${headline}</h2>
    ${next.length > 0 && html`<p>Next: ${commands}</p>`}
    ${!sandboxed && html`<p><b>Commands ran without the sandbox.</b></p>`}
    ${folded(`${detail[0]}`, detail.length, lines)}</section>`;
}

function figures({ gates, coverage, tasks, attempts, cost }: RunRecord, { working }: Timeline): Markup {
  const figure = (id: string, name: string, value: Content, rest: string, below: Content): Markup =>
    html`<a class="card" href="#${id}"><small>${name}</small> <span><b>${value}</b> ${rest}</span> ${below}</a>`;
  const share = (id: string, name: string, part: number, whole: number): Markup =>
    figure(id, name, part, `of ${whole}`, meter(part, whole, "good"));
  const proven = coverage?.requirements.filter(({ status }) => status === "proven").length ?? 0;
  return html`<nav class="figures" aria-label="Figures">
    ${share("verdicts", "Gates passed", gates.filter(({ state }) => state === "passed").length, gates.length)}
    ${
      coverage &&
      (coverage.head
        ? share("coverage", "Requirements proven", proven, coverage.requirements.length)
        : figure("coverage", "Requirements proven", "", "Not checked", meter(0, 1, "idle")))
    }
    ${tasks.length > 0 && share("verdicts", "Tasks done", tasks.filter(({ done }) => done).length, tasks.length)}
    ${figure("cost", cost.estimated ? "Spent, an estimate" : "Spent", dollars(cost.dollars), `of ${dollars(cost.cap.dollars)}`, meter(cost.dollars, cost.cap.dollars, "busy"))}
    ${figure("timeline", "Working time", duration(working), "", html`<small>${count(attempts.length, "attempt")}</small>`)}</nav>`;
}

function costCard({ cost }: RunRecord): Markup {
  const most = cost.byExpert[0]?.dollars ?? 0;
  const rows = cost.byExpert.map(
    (each) => html`<tr><th scope="row">${each.expert ?? "code alone"}</th><td>${each.attempts}</td>
      ${cost.minutes > 0 && html`<td>${each.minutes}</td>`}
      <td><span>${meter(each.dollars, most, "busy")}${each.dollars > 0 && each.dollars < 0.005 ? "<$0.01" : dollars(each.dollars)}</span></td></tr>`,
  );
  const columns = ["Expert", "Attempts", ...(cost.minutes > 0 ? ["Runner minutes"] : []), "Cost"];
  return card(
    "cost",
    "Cost by expert",
    cost.estimated && "An estimate: a job that died is charged the most that it can have spent.",
    html`<table class="cost"><thead><tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead><tbody>${rows}</tbody></table>`,
  );
}

function qualityCard({ quality }: RunRecord): Content {
  const rows = quality.map(({ check, status, summary }) =>
    row(html`${badge(status)} <b class="name">${check}</b> <span class="text">${prose(summary)}</span>`, []),
  );
  return rows.length > 0 && card("quality", "Quality checks", `${qualityTally(quality)}.`, rows);
}

function recordCard({ request, reports, events }: RunRecord): Markup {
  const lines = events.map(({ at, text }) => html`<li><time datetime="${at}">${clock(at)}</time> ${text}</li>`);
  return card("record", "Record", "", [
    request.body && row("The request", [html`<pre>${request.body}</pre>`]),
    reports.map(({ title, text }) => row(title, [html`<pre>${text}</pre>`])),
    row(`The log: ${count(events.length, "event")}, in UTC`, [html`<ol>${lines}</ol>`]),
  ]);
}

function folded(summary: string, lines: number, body: Content): Content {
  return lines > UNFOLDED_LINES ? row(summary, [body]) : body;
}

function clock(time: string): string {
  return time.slice(0, 19).replace("T", " ");
}
