import { z } from "zod";
import { connectTiers } from "../../agent/models.ts";
import { recall, rememberQuoted } from "../../blackboard/memory.ts";
import { readCustoms } from "../../conventions/commits/customs.ts";
import type { LeftOut } from "../../conventions/left-out.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { type Fact, Scan } from "../../domain/outputs/outputs.ts";
import { at, type Requirement } from "../../domain/outputs/plan.ts";
import { requestText } from "../../expert/brief/brief.ts";
import { excerpts } from "../../expert/brief/excerpts.ts";
import { materialSections, quotableText } from "../../expert/brief/people.ts";
import { firstReading, linesDefining, namesIn, repositoryMap } from "../../expert/brief/repository-map.ts";
import { specAtCommit } from "../../expert/brief/spec.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { countLines } from "../../expert/judging/citations.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import { latest } from "../../expert/lookups.ts";
import type { Step, StepContext, StepResult } from "../../expert/step.ts";
import { testbedFor } from "../../expert/testbed.ts";
import { readingTools } from "../../expert/tools.ts";
import { documentOf } from "../../pipeline/documents.ts";
import type { State } from "../../pipeline/state.ts";
import { alreadyInTheCode } from "../../report/sections/request.ts";
import { MANIFESTS } from "../../testing/ecosystems/index.ts";
import { describeRecipe, type RecipeLine } from "../../testing/recipe/describe.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { code, inline } from "../../text/escape.ts";
import { rulesFrom } from "../shared/commitlint.ts";
import { factLine, listed, verdictPage } from "../shared/pages.ts";
import { promptOf } from "../templates.ts";
import { baselineOfLastAttempt, NeedsRepair, runBaseline } from "./baseline.ts";
import { chooseSpec } from "./choose-spec.ts";
import { citedIn, judgeScan, scanSummary } from "./judge.ts";
import { catalogueOf, gather, requirementFields, specSections, useOf, withLastingIds } from "./requirements.ts";

const Result = z.object({
  ...Scan.omit({
    kind: true,
    baseline: true,
    precedents: true,
    pastRuns: true,
    spec: true,
    starter: true,
    history: true,
  }).shape,
  ...requirementFields,
  alreadyDone: z
    .boolean()
    .optional()
    .describe("Only if the code already does all that is asked, so nothing would change"),
  ...remarkFields,
});

const REMEMBERED_FACTS = 12;

export const scan: Step = {
  async run(context) {
    const { repository, state } = context;
    // A missing key should not cost a whole test run to find.
    if (!context.codeAlone) connectTiers(context.model, context.settings);
    const files = await repository.files(state.base.sha);
    const paths = [...files.keys()];
    const choice = context.expert ? chooseSpec(state, paths, context.settings.spec) : {};
    if ("question" in choice) return { ending: { kind: "question", ...choice } };
    const spec = choice.ref && (await specAtCommit(context.remote, choice.ref, state.base.sha));
    const memory = await recall(context.remote, files);
    const tried =
      baselineOfLastAttempt(context) ??
      (await runBaseline(context, memory.recipe).catch((error) => {
        if (!(error instanceof NeedsRepair)) throw error;
      }));
    if (!tried) return { ending: { kind: "continue" } };
    const { baseline, caveats, starter } = tried;
    if (starter && state.adopted) {
      const message = `${state.base.branch} has no tests where this change leaves it, so no revision can be proven.`;
      throw new Problem("tests", message, "Add tests there and merge them in, then give the command again.");
    }
    // Only now, since the checkout of the baseline is what brings a shallow fetch its history.
    const open = async (): Promise<Testbed> => (await testbedFor(context, { recipe: baseline.proven?.recipe })).testbed;
    const history =
      latest(context.unit, "scan")?.history ??
      (await readCustoms(repository, state.base.sha, context.settings.conventions, rulesFrom(open, state.base.sha)));
    const request = requestText(state);
    const leftOut = await leftOutOf(context);
    const likely = await likelyFiles(context, leftOut);
    const known = {
      kind: "scan" as const,
      baseline,
      starter,
      history,
      precedents: memory.decisions,
      pastRuns: memory.pastRuns,
    };
    const withCaveat = (result: StepResult): StepResult => {
      const { concerns, ...remarks } = result.remarks ?? { concerns: [], assumptions: [] };
      return caveats.length > 0 ? { ...result, remarks: { ...remarks, concerns: [...caveats, ...concerns] } } : result;
    };

    if (!context.expert) {
      const modules = likely.flatMap(({ file, lines }) =>
        lines.map((line) => ({ text: "May bear on the request", file, line })),
      );
      const { stack, patterns } = memory;
      const output: Scan = { ...known, stack, patterns, modules, requirements: givenRequirements(state) };
      return withCaveat({ output, ending: { kind: "pass", summary: scanSummary(output) } });
    }
    const catalogue = catalogueOf(spec, memory.quoted[spec?.path ?? ""] ?? []);
    let isDone = false;
    const result = await consult(context, {
      prompt: spec
        ? promptOf(context, "codebase-analyst", "codebase-analyst-spec")
        : promptOf(context, "codebase-analyst"),
      brief: [
        ["request", request],
        ...materialSections(state),
        ...specSections(spec, catalogue, request),
        ["tests_today", { ...baseline, proven: undefined, saved: undefined, failing: baseline.failing.slice(0, 20) }],
        [
          "still_true_from_the_last_scan",
          memory.stack.length + memory.patterns.length > 0 && { stack: memory.stack, patterns: memory.patterns },
        ],
        ["changed_since_the_last_scan", memory.changed],
        ["repository_map", repositoryMap(paths, request, leftOut)],
        await excerpts(repository, state.base.sha, [...MANIFESTS, ...likely.map(({ file }) => file)]),
      ],
      tools: await readingTools(context),
      result: Result,
      isLarge: spec !== undefined,
      async judge({ stack, modules, patterns, alreadyDone, ...listing }) {
        isDone = alreadyDone === true;
        const { listed: chosen, quoted, faults } = gather(listing, quotableText(state), spec, catalogue);
        const facts = {
          ...known,
          stack: joined(stack, memory.stack),
          modules,
          patterns: joined(patterns, memory.patterns),
        };
        const draft: Scan = { ...facts, requirements: [...chosen, ...quoted] };
        const ending = judgeScan(draft, faults, await countLines(repository, state.base.sha, citedIn(draft)));
        if (!spec || !choice.ref || ending.kind !== "pass") return { output: draft, ending };

        const fresh = quoted.filter(({ source }) => source);
        const taken = new Set([...chosen, ...quoted.filter(({ source }) => !source)].map(({ id }) => id));
        const named =
          fresh.length > 0
            ? await rememberQuoted(context.remote, spec.path, (earlier) => withLastingIds(fresh, earlier, taken))
            : [];
        const requirements = [...chosen, ...named, ...quoted.filter(({ source }) => !source)];
        return {
          output: {
            ...facts,
            requirements,
            spec: useOf(spec, choice.ref, state.base.sha, requirements, catalogue, listing.leftOut),
          },
          ending,
        };
      },
    });
    const found = result.output?.kind === "scan" ? result.output.requirements : [];
    const mayStop = isDone && !state.scan && found.every(({ status }) => status === "present");
    return withCaveat(mayStop ? { ...result, stopAfter: alreadyInTheCode(found) } : result);
  },

  render(_, unit) {
    const output = latest(unit, "scan");
    const requirementLine = ({ id, status, text, evidence }: Requirement): string =>
      `**${inline(id)}** ${status}: ${inline(text)}${evidence ? ` (${code(at(evidence))})` : ""}`;
    const recipeLine = ({ label, text, source }: RecipeLine): string =>
      `${label}: ${code(text)}, from ${inline(source)}`;
    return verdictPage(
      "The codebase",
      unit,
      output &&
        `Tests run with ${code(output.baseline.test)}; set-up is ${code(output.baseline.setup ?? "not needed")}.`,
      listed("Recipe", output?.baseline.proven && describeRecipe(output.baseline.proven.recipe), recipeLine),
      listed("Requirements", output?.requirements, requirementLine),
      listed("Stack", output?.stack, factLine),
      listed("Modules", output?.modules, factLine),
      listed("Patterns", output?.patterns, factLine),
      listed("Already failing", output?.baseline.failing, code),
    );
  },
};

/** Where no analyst lists them: those of the PRD, or else the one of a bug report. */
function givenRequirements(state: State): Requirement[] {
  if (state.adopted) return [];
  const { title } = state.request;
  const status = state.definition.from === "deployment" ? "present" : "missing";
  return (
    documentOf(state, "prd")?.requirements.map(({ id, text }) => ({ id, text, quote: text, status })) ?? [
      { id: "R-1", text: `The reported bug is gone: ${title}`, quote: title, status },
    ]
  );
}

function joined(fresh: Fact[], remembered: Fact[]): Fact[] {
  const cited = new Set(fresh.map(at));
  return [...fresh, ...remembered.filter((fact) => !cited.has(at(fact))).slice(0, REMEMBERED_FACTS)];
}

async function likelyFiles(
  { repository, state }: StepContext,
  leftOut: LeftOut,
): Promise<{ file: string; lines: number[] }[]> {
  const request = requestText(state);
  const names = namesIn(request);
  const own = (paths: Iterable<string>): string[] => [...paths].filter((path) => !leftOut(path));
  const mentioning = await repository.filesHolding(state.base.sha, names);
  const paths = firstReading(own((await repository.files(state.base.sha)).keys()), request, own(mentioning));
  const texts = await Promise.all(paths.map((path) => repository.read(state.base.sha, path)));
  return paths.flatMap((file, index) => {
    const text = texts[index] ?? "";
    return leftOut(file, text) ? [] : { file, lines: linesDefining(text, names) };
  });
}
