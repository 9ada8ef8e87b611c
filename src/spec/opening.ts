import { narrow } from "./markdown.ts";

/** The id with which a text opens. */
export interface IdOpening {
  id: string;
  prefix: string;
  rest: string;
  /** The id is set off from the text, by a colon, bold type, a cell or a heading. */
  setOff: boolean;
  /** The mark that sets it off, if any does. */
  mark: string;
}

const LEAD =
  /^(?:\[[ x]\] |<a [^<>]{0,80}><\/a>|\d{1,3}(?:\.\d{1,3}){0,3}\.? (?:\| )?|[\s*_`[(【•\p{Extended_Pictographic}]|\ufe0f){0,12}/iu;
const ID =
  /^([a-z]{1,8})(?:\d[a-z\d]{0,8}|(?=[-_]))(?:[-_.](?:[a-z\d]{0,15}\d[a-z]?|[a-z]{1,15}(?=[-_.][a-z\d]))(?![a-z\d])){0,5}(?:[-.][a-z](?![a-z\d]))?(?![a-z\d])/i;
const MORE_IDS = /^[*_`\]]* ?(?:[,/&+~、…–—-]|\.\.+|to|through|and) ?[*_`[]*([a-z]{1,8})[-_]?[a-z]?\d|^[–~]\d/i;
const SET_OFF = /^[*_`\]】)]*\s?(?:\([^()]{0,80}\)|\[[^[\]]{0,80}\])?[*_]*\s?(?:[:|—–]|[.-]\s)/;
const SEPARATOR = /^[*_`\]】)]*\s*(?:[:|—–]|[.-](?=\s))?(?:\*+|_+)?(?=\s|$)|^[*_`\]】)]*\s*[:|—–]?/;
export const REQUIREMENTS = /requirement|criteria|requisit|exigence|anforderung|требовани|需求|要求|要件|요구/i;
export const CITATIONS =
  /traceab|coverage|mapping|matrix|\bmap\b|change ?log|history|clarifications|summary|dependenc|priorit|checklist|status|追溯|追踪|映射|矩阵|变更记录|优先级/i;

export function openingOf(text: string): IdOpening | null {
  const head = narrow(text.slice(0, 300));
  const lead = LEAD.exec(head)?.[0] ?? "";
  const [written = "", letters = ""] = ID.exec(head.slice(lead.length)) ?? [];
  if (!/\d/.test(written)) return null;
  const prefix = letters.toUpperCase();
  const end = lead.length + written.length;
  const after = head.slice(end);
  const more = MORE_IDS.exec(after);
  const isRange = written
    .toUpperCase()
    .split(/[-_]/)
    .slice(1)
    .some((piece) => piece.replace(/\d+$/, "") === prefix);
  if (isRange || (more && (more[1]?.toUpperCase() ?? prefix) === prefix) || /^['’]s/.test(after)) return null;
  return {
    id: written.replace(/^.*\d/, (stem) => stem.toUpperCase()),
    prefix,
    rest: text.slice(end + (SEPARATOR.exec(after)?.[0].length ?? 0)),
    mark: SET_OFF.exec(after)?.[0].trimEnd().at(-1) ?? "",
    setOff: SET_OFF.test(after) || (/\*\*|__|[[【]/.test(lead) && !/^[*_\]]* [a-z]/.test(after)),
  };
}
