import { splitAtCode } from "../../text/code-spans.ts";
import { clean } from "../../text/escape.ts";

/** HTML that is known to be safe. Anything else that goes into a page is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | Content[];

/** A template in which every value is text, unless it came from this function. Attributes must be quoted. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part.replace(/\n\s+/g, "\n") + sourceOf(values[index])).join(""));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (!content && content !== 0) return "";
  return clean(`${content}`).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Text whose code spans are shown as code. */
export function prose(text: string): Content {
  return splitAtCode(text).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));
}

/** Whoever can push can write the log, so an address from it is followed only if it is a web page's. */
export function link(url: string | null, label: string): Content {
  return url !== null && /^https?:\/\//.test(url) && html`<a href="${url}" rel="noreferrer">${label}</a>`;
}

/** The id of an element, from a name that may hold anything. */
export function anchor(kind: "step" | "attempt", name: string): string {
  return `${kind}-${name.replace(/[^a-zA-Z0-9.-]/g, (character) => `_${character.charCodeAt(0)}_`)}`;
}

export function list(items: Content[]): Content {
  return items.length > 0 && html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}

/** A row that opens to show `body`, or a plain one if there is none. */
export function row(head: Content, body: Content[], open = false, id?: string): Markup {
  const inner = body.flat().filter(Boolean);
  const named = id && html` id="${id}"`;
  // A link to what is inside opens the row; a link to the row itself would not.
  return inner.length > 0
    ? html`<details class="row"${open && html` open`}><summary>${head}</summary><div class="body"${named}>${inner}</div></details>`
    : html`<div class="row"${named}><div>${head}</div></div>`;
}

export function card(id: string, title: string, note: Content, body: Content): Markup {
  return html`<section class="card" id="${id}" aria-labelledby="${id}-title">
    <h2 id="${id}-title">${title}</h2>${note && html`<p class="note">${note}</p>`}${body}</section>`;
}
