import { count } from "../../text/wording.ts";
import type { Coverage, CoveredRequirement } from "../run/requirements.ts";
import { badge } from "./marks.ts";
import { type Content, card, html, list, type Markup, prose, row } from "./markup.ts";

/** More rows of one status than this are folded into one. */
const UNFOLDED = 12;
const WORST_FIRST: CoveredRequirement["status"][] = ["missing", "deferred", "attested", "proven", "unchecked"];

export function coverageCard({ head, summary, requirements }: Coverage): Markup {
  const groups = WORST_FIRST.map((status) => {
    const rows = requirements.filter((each) => each.status === status).map(requirementRow);
    if (rows.length <= UNFOLDED) return rows;
    return row(html`${badge(status)} <span class="text">${count(rows.length, "requirement")}</span>`, rows);
  });
  return card("coverage", "Coverage", [summary, head && html`, at <code>${head.slice(0, 10)}</code>`, "."], groups);
}

function requirementRow({ id, text, status, reason, criteria }: CoveredRequirement): Markup {
  const [first = "", ...rest] = text.split("\n");
  const head = html`${badge(status)} <span class="text"><b>${id}</b> ${prose(first)}${reason && html`<small>${prose(reason)}</small>`}</span>`;
  const entries = criteria.map((each) => html`<dt>${each.id}${!each.met && ", not met"}</dt><dd>${shownBy(each)}</dd>`);
  return row(head, [
    rest.length > 0 && html`<pre>${rest.join("\n")}</pre>`,
    entries.length > 0 && html`<dl>${entries}</dl>`,
  ]);
}

function shownBy({ text, met, checks, location }: CoveredRequirement["criteria"][number]): Content {
  const lines = checks.map(({ name, red }) => [
    html`<code>${name}</code>`,
    met && (red ? " red, then green" : " green"),
  ]);
  const seen = location ? [html`Seen at <code>${location}</code>; no test shows it`] : [];
  return [prose(text), list([...lines, ...seen])];
}
