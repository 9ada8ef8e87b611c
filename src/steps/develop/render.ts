import { latest } from "../../expert/lookups.ts";
import type { Pages } from "../../expert/step.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { code, fence, inline, paragraph } from "../../text/escape.ts";
import { listed, unitPages } from "../shared/pages.ts";

export function renderWork(state: State, unit: Unit): Pages {
  const work = latest(unit, "work");
  const sections = [
    work && paragraph(work.summary),
    work?.rootCause && `**Root cause:** ${inline(work.rootCause)}`,
    listed("Commits", work?.commits, ({ phase, sha }) => `${phase}: ${sha}`),
    listed("Failed without the change, pass with it", work?.proof.failToPass, code),
    listed("Findings of the proof", work?.proof.findings, ({ message }) => inline(message)),
    listed("Files beyond the plan", work?.extraFiles, ({ path, why }) => `${code(path)}: ${inline(why)}`),
    listed("Tests reopened", work?.reopened, inline),
    unit.draft?.diff && `## The unfinished change\n\n${fence(unit.draft.diff, "diff")}`,
  ];
  return unitPages("Development", state, unit, sections, ["develop", "suggestions", "revise"]);
}
