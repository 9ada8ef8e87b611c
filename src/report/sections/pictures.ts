import { picturePath } from "../../domain/folders.ts";
import type { CoverageRow } from "../../domain/outputs/outputs.ts";
import { nameOf, type Pictured } from "../../domain/outputs/pages.ts";
import type { QualityResult } from "../../domain/outputs/quality.ts";
import type { State } from "../../pipeline/state.ts";
import { inline, table } from "../../text/escape.ts";
import { count, paragraphs } from "../../text/wording.ts";
import { qualityOf } from "./quality.ts";

export const PICTURES = "Before and after";
export const NO_PICTURE = { before: "It does not load without the change.", after: "It does not load." };
export const UNCHANGED = "The two pictures are the same.";

/** Two fit beside each other in a description, which would otherwise shrink them unequally. */
const WIDTH = 380;

export function pagesCheckIn<Result extends Pick<QualityResult, "check">>(results: Result[]): Result | undefined {
  return results.find(({ check }) => check === "pages");
}

/** `address` gives that of a file under `blackboard/`. There is none where the board cannot be reached. */
export function pictureSections(results: QualityResult[], address?: (path: string) => string): string[] {
  const { pictures = [], summary } = pagesCheckIn(results) ?? {};
  const heading = `### ${PICTURES}`;
  if (summary === undefined) return [];
  if (pictures.length === 0) return [paragraphs(heading, `The pages were not checked. ${inline(summary, 500)}`)];
  if (!address) return [paragraphs(heading, `\`dg report --html\` shows ${count(pictures.length, "page")}.`)];
  const cell = (pictured: Pictured, side: "before" | "after"): string => {
    const sha = pictured[side];
    // GitHub serves this form of address to whoever may read the repository, so it shows in a private one too.
    const url = sha && address(picturePath(sha));
    return url
      ? `[<img alt="The page ${side} the change" width="${WIDTH}" src="${url}?raw=true">](${url})`
      : NO_PICTURE[side];
  };
  return pictures.map((pictured, index) =>
    paragraphs(
      index === 0 && heading,
      inline(nameOf(pictured.page), 500),
      table(["Before", "After"], [[cell(pictured, "before"), cell(pictured, "after")]]),
      pictured.after && pictured.after === pictured.before && UNCHANGED,
    ),
  );
}

/** The pictured paths of the tasks whose inspection attests a requirement. They have no part in its status. */
export function pagesShowing(state: State, { status, criteria }: CoverageRow): string[] {
  if (status !== "attested") return [];
  const inspected = criteria.flatMap(({ id, location }) => (location ? id : []));
  const tasks = state.plan?.tasks.filter((task) => task.criteria.some(({ id }) => inspected.includes(id))) ?? [];
  const named = tasks.flatMap(({ pages = [] }) => pages.map(nameOf));
  const pictures = pagesCheckIn(qualityOf(state))?.pictures ?? [];
  return [...new Set(pictures.flatMap(({ page, after }) => (after && named.includes(nameOf(page)) ? page.path : [])))];
}
