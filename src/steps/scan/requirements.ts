import { z } from "zod";
import type { Quoted } from "../../blackboard/memory.ts";
import type { SpecUse } from "../../domain/outputs/outputs.ts";
import { Requirement, Text } from "../../domain/outputs/plan.ts";
import type { Section } from "../../expert/brief/brief.ts";
import { nearestPassages } from "../../expert/brief/spec.ts";
import { quotesFrom } from "../../expert/judging/citations.ts";
import { listedIn } from "../../spec/listed.ts";
import { locateQuote } from "../../spec/read.ts";
import type { Spec, SpecRef } from "../../spec/spec.ts";

const LIST_CHARS = 60_000;
const PROSE_CHARS = 40_000;

export const requirementFields = {
  requirements: z.array(Requirement.omit({ source: true })).default([]),
  fromSpec: z
    .array(Requirement.pick({ id: true, status: true, evidence: true }))
    .default([])
    .describe("The listed requirements of the spec that the request covers"),
  leftOut: z
    .array(Text)
    .default([])
    .describe("For a spec in prose: its parts that the request does not cover, a few words each"),
};
type Listing = z.infer<z.ZodObject<typeof requirementFields>>;

/** A spec's requirements that already have ids: its own, or those that earlier runs quoted and that it still holds. */
export function catalogueOf(spec: Spec | undefined, remembered: Quoted[]): Omit<Requirement, "status">[] {
  if (!spec) return [];
  if (spec.requirements.length > 0)
    return listedIn(spec).map(({ id, text, file, line }) => ({ id, text, quote: text, source: { file, line } }));
  const locate = locateQuote(spec.parts);
  return remembered.flatMap((known) => {
    const source = locate(known.quote);
    return source ? { ...known, source } : [];
  });
}

/** The run's requirements. Their text comes from the catalogue where there is one, so a model cannot reword it. */
export function gather(
  { requirements, fromSpec }: Listing,
  request: string,
  spec: Spec | undefined,
  catalogue: Omit<Requirement, "status">[],
): { listed: Requirement[]; quoted: Requirement[]; faults: string[] } {
  const byId = new Map(catalogue.map((entry) => [entry.id, entry]));
  const inRequest = quotesFrom(request);
  const locate = spec?.requirements.length === 0 ? locateQuote(spec.parts) : () => null;
  const quoted = requirements.map((requirement) => ({
    ...requirement,
    source: locate(requirement.quote) ?? undefined,
  }));
  const where = spec?.requirements.length === 0 ? "the request or the live text of the spec" : "the request";
  return {
    listed: fromSpec.flatMap((chosen) => {
      const entry = byId.get(chosen.id);
      return entry ? { ...entry, ...chosen } : [];
    }),
    quoted,
    faults: [
      ...fromSpec.filter(({ id }) => !byId.has(id)).map(({ id }) => `The spec lists no ${id}.`),
      ...quoted
        .filter(({ id, source }) => !source && byId.has(id))
        .map(({ id }) => `${id} is an id in the spec. Give yours another.`),
      ...quoted
        .filter(({ quote, source }) => !source && !inRequest(quote))
        .map(({ id }) => `The quote for ${id} is not in ${where}. Copy one unbroken run of its words.`),
    ],
  };
}

/** Gives each newly quoted requirement the id of a known one that quotes the same words, or else the next `S-` number. */
export function withLastingIds(fresh: Requirement[], known: Quoted[], taken: Set<string>): Requirement[] {
  let next = Math.max(0, ...known.map(({ id }) => Number(id.slice("S-".length)))) + 1;
  const used = new Set(taken);
  return fresh.map((requirement) => {
    const within = quotesFrom(requirement.quote);
    const same = known.find(
      ({ id, quote }) => !used.has(id) && (within(quote) || quotesFrom(quote)(requirement.quote)),
    );
    const id = same?.id ?? `S-${next++}`;
    used.add(id);
    return { ...requirement, id };
  });
}

export function specSections(
  spec: Spec | undefined,
  catalogue: Omit<Requirement, "status">[],
  request: string,
): Section[] {
  if (!spec) return [];
  // Every id is shown, however many there are, so the text of each gives way.
  const room = Math.max(40, Math.floor(LIST_CHARS / (catalogue.length || 1)));
  const list = catalogue.map(({ id, text }) =>
    `${id}: ${text.length > room ? `${text.slice(0, room)}…` : text}`.replaceAll("\n", " "),
  );
  const prose = spec.requirements.length === 0;
  return [
    [
      "spec",
      { format: spec.format, path: spec.path, files: [...new Set(spec.parts.map(({ file }) => file))].slice(0, 100) },
    ],
    ["listed_requirements", list.join("\n")],
    ["spec_text", prose && nearestPassages(spec.parts, request, PROSE_CHARS)],
  ];
}

/** Undefined if the request turned out to have nothing to do with the spec. */
export function useOf(
  spec: Spec,
  ref: SpecRef,
  commit: string,
  requirements: Requirement[],
  catalogue: { id: string }[],
  leftOut: string[],
): SpecUse | undefined {
  const fromSpec = requirements.filter(({ source }) => source);
  if (fromSpec.length === 0) return undefined;

  const listed = [...new Set([...catalogue, ...fromSpec].map(({ id }) => id))];
  // `ref` is kept as it was chosen: the format that reading it detects would make it read differently next time.
  const { hash, warnings: notes } = spec;
  return { ref, commit, hash, notes, listed, leftOut: spec.requirements.length === 0 ? leftOut : [] };
}
