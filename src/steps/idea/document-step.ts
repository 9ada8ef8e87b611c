import { z } from "zod";
import type { Document } from "../../domain/outputs/documents.ts";
import type { Output } from "../../domain/outputs/outputs.ts";
import { requestText, type Section } from "../../expert/brief/brief.ts";
import { materialSections } from "../../expert/brief/people.ts";
import { repositoryMap } from "../../expert/brief/repository-map.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import { latest } from "../../expert/lookups.ts";
import type { Judgement, Step, StepContext } from "../../expert/step.ts";
import { readingTools } from "../../expert/tools.ts";
import type { State } from "../../pipeline/state.ts";
import { documentText } from "../../report/sections/document-text.ts";
import { verdictLine } from "../shared/pages.ts";

interface Writing<D extends Document> {
  schema: z.ZodType<D> & z.ZodObject;

  prompt: string;
  /** What it needs in full. It has the summaries of all other documents anyway. */
  brief: Section[];
  mayAsk?: boolean;
  /** What code knows better than the expert. */
  fixed?: Partial<D>;
  judge(document: D): Judgement;
}

/** Has an expert write one document from the request, and has it judged. */
export async function writeDocument<D extends Document>(
  context: StepContext,
  writing: Writing<D>,
): ReturnType<Step["run"]> {
  const { repository, state, unit } = context;
  const request = requestText(state);
  const paths = [...(await repository.files(state.head)).keys()].filter((path) => !path.startsWith(".github/"));
  const { kind, ...previous } = latest(unit, "document")?.document ?? {};
  const { kind: literal, ...fields } = writing.schema.shape;
  return consult(context, {
    prompt: writing.prompt,
    brief: [
      ["request", request],
      ...materialSections(state),
      ...writing.brief,
      [
        "repository_map",
        paths.length > 0 ? repositoryMap(paths, request, await leftOutOf(context)) : "The repository is empty.",
      ],
      ["your_previous_version", kind && previous],
    ],
    tools: paths.length > 0 ? await readingTools(context) : [],
    result: z.object({ ...fields, ...remarkFields }),
    mayAsk: writing.mayAsk,
    async judge(value) {
      const document: D = writing.schema.parse({ ...value, ...writing.fixed, kind: literal.value });
      return { output: { kind: "document", document }, ending: writing.judge(document) };
    },
  });
}

/** A step whose one page is its document. */
export function documentStep(run: Step["run"]): Step {
  const pageOf = (state: State, step: string, output: Output | undefined): string =>
    output?.kind === "document" ? `${documentText(state, step, output.document).join("\n\n")}\n` : "";
  return {
    run,
    render(state, unit) {
      const earlier = unit.superseded.map(
        ({ generation, output }) => `> [STALE — gen-${generation}]\n\n${pageOf(state, unit.step, output)}`,
      );
      const verdict = unit.status === "passed" ? [] : [`${verdictLine(unit)}\n`];
      return { index: [pageOf(state, unit.step, unit.latest), ...verdict, ...earlier].join("\n") };
    },
  };
}

export function unknownIds(named: string[], known: { id: string }[]): string[] {
  return [...new Set(named)]
    .filter((id) => !known.some((each) => each.id === id))
    .map((id) => `${id} is not a requirement.`);
}
