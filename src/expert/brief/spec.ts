import { memoized } from "../../domain/memoized.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import { readSpec } from "../../spec/read.ts";
import type { Concern, Spec, SpecPart, SpecRef } from "../../spec/spec.ts";
import { paragraphs } from "../../text/wording.ts";
import type { Remote } from "../../workspace/git/remote.ts";
import type { StepContext } from "../step.ts";
import { wordsOf } from "./repository-map.ts";

/** By step, since a pack may give a step to another expert. */
const CONCERNS: Record<string, Concern[]> = {
  scan: ["requirements", "architecture", "ux"],
  rescan: ["requirements", "architecture", "ux"],
  plan: ["tasks", "architecture", "decisions", "ux", "validation"],
  architecture: ["architecture", "decisions"],
  docs: ["requirements", "architecture", "decisions", "ux"],
  sync: ["architecture", "ux"],
  develop: ["architecture", "ux"],
  qa: ["ux", "validation"],
  review: ["decisions"],
};
const BRIEF_CHARS = 8_000;

export async function specAtCommit(remote: Remote, ref: SpecRef, commit: string): Promise<Spec> {
  const { repository } = remote;
  await remote.fetchCommit(commit);
  return readSpec(ref, {
    paths: [...(await repository.files(commit)).keys()],
    read: (path) => repository.bytes(commit, path),
  });
}

/** The run's spec as it now stands, which may be newer than the copy in a checkout. An attempt reads it once. */
export const specOf = memoized(
  async ({ remote, state: { spec } }: StepContext) => spec && specAtCommit(remote, spec.ref, spec.commit),
);

/** The parts of the spec that concern this expert. */
export async function specExcerpt(context: StepContext): Promise<string> {
  const { state, unit } = context;
  const { name, uses = name } = stepOf(state, unit);
  const parts = (await specOf(context))?.parts.filter(({ concern }) => CONCERNS[uses]?.includes(concern));
  const tasks = state.plan?.tasks.filter(({ id }) => unit.tasks.includes(id)) ?? [];
  const topic = tasks.length > 0 ? tasks : (state.plan ?? state.scan)?.requirements;
  const passages = nearestPassages(parts ?? [], JSON.stringify(topic ?? ""), BRIEF_CHARS);
  const caution = "Only the listed requirements are in scope. In its files, text below a STALE mark is superseded.";
  return passages && `The parts of ${state.spec?.ref.path} that concern you. ${caution}\n\n${passages}`;
}

/** All of the parts if they fit. Otherwise the sections that share the most words with `topic`, in their own order. */
export function nearestPassages(parts: SpecPart[], topic: string, room: number): string {
  const words = wordsOf(topic);
  const sections = parts.flatMap(({ file, text }) =>
    text
      .split(/^(?=#{1,6} )/m)
      .map((section) =>
        section
          .replace(/\n{3,}/g, "\n\n")
          .trim()
          .slice(0, room / 2),
      )
      .filter(Boolean)
      .map((body) => ({
        file,
        body,
        score: [...wordsOf(body)].filter((word) => words.has(word)).length / Math.sqrt(body.length),
      })),
  );
  let left = room;
  const chosen = new Set(
    sections
      .toSorted((a, b) => b.score - a.score)
      .filter(({ body }) => {
        if (body.length > left) return false;
        left -= body.length;
        return true;
      }),
  );
  const shown = sections.filter((section) => chosen.has(section));
  const text = shown.map(({ file, body }, index) => (file === shown[index - 1]?.file ? body : `== ${file}\n${body}`));
  const partial = new Set(sections.filter((section) => !chosen.has(section)).map(({ file }) => file));
  return paragraphs(...text, partial.size > 0 && `(There is more in ${[...partial].slice(0, 20).join(", ")}.)`);
}
