import { join } from "node:path";
import { z } from "zod";
import { runAgent } from "../../agent/loop.ts";
import { chooseModel, connectTiers } from "../../agent/models.ts";
import { defineTool } from "../../agent/tool.ts";
import { readTools } from "../../agent/tools/read.ts";
import { runTool } from "../../agent/tools/run.ts";
import { folderSource } from "../../agent/tools/sources.ts";
import type { Recipe } from "../../domain/outputs/recipe.ts";
import { writeBrief } from "../../expert/brief/brief.ts";
import { excerpts } from "../../expert/brief/excerpts.ts";
import { repositoryMap } from "../../expert/brief/repository-map.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import type { StepContext } from "../../expert/step.ts";
import { describeRun } from "../../expert/test-results.ts";
import { parse } from "../../syntax/parse.ts";
import { MANIFESTS } from "../../testing/ecosystems/index.ts";
import { describeRecipe } from "../../testing/recipe/describe.ts";
import { isTrusted, type Replayer, type Tried, type Trusted } from "../../testing/recipe/find.ts";
import { serverFor } from "../../testing/services/servers/index.ts";
import { isSignOfTests } from "../../testing/sides.ts";
import { paragraphs } from "../../text/wording.ts";
import { Checkout } from "../../workspace/git/checkout.ts";
import { promptOf } from "../templates.ts";

const MOST = { turns: 25, dollars: 1 };

/** A model chooses no image of its own. */
const IMAGES = ["postgres", "mysql", "mariadb", "redis"] as const;

const Command = z.string().trim().min(1).max(4_000);
const Variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string()).default({});
const Proposal = z.object({
  variables: Variables,
  services: z
    .array(z.object({ image: z.enum(IMAGES), port: z.number().int().min(1024).max(65_535), env: Variables }))
    .default([])
    .describe(
      "Servers on localhost, besides those of the recipe that failed. `env` is as their official images take it",
    ),
  setup: z.array(Command).default([]),
  prepare: z.array(Command).default([]),
  test: Command.describe("Run at the top of the repository, as the others are"),
});
type Proposal = z.infer<typeof Proposal>;

/** Whether the failure points at a file of the base that is not valid code. */
async function isBrokenCode({ repository, state }: StepContext, output: string): Promise<boolean> {
  if (!/syntax ?error/i.test(output)) return false;
  const named = [...(await repository.files(state.base.sha)).keys()].filter((path) => output.includes(`${path}:`));
  for (const path of named) {
    const file = await parse(path, await repository.read(state.base.sha, path));
    if (file?.hasError) return true;
  }
  return false;
}

/** No other command would mend broken code, a hang or a missing program. A person's own are theirs to mend. */
export async function mayRepair(context: StepContext, { recipe, problem, run }: Tried): Promise<boolean> {
  const isChosen = [...recipe.setup, ...recipe.test].some(({ source }) => source.kind === "settings");
  if (problem?.kind !== "tests" || isChosen || run?.cause === "hang") return false;
  const hasTests = [...(await context.repository.files(context.state.base.sha)).keys()].some(isSignOfTests);
  return hasTests && !(await isBrokenCode(context, problem.detail ?? ""));
}

function applied(recipe: Recipe, { variables, services, setup, prepare, test }: Proposal): Recipe {
  const source = { kind: "analyst" } as const;
  const commands = (texts: string[]): Recipe["test"] => texts.map((text) => ({ text, dir: ".", source }));
  return {
    ...recipe,
    variables: [
      ...recipe.variables.filter(({ name }) => !Object.hasOwn(variables, name)),
      ...Object.entries(variables).map(([name, value]) => ({ name, value, source })),
    ],
    services: [
      ...recipe.services.filter(({ ports }) => !ports.some(({ host }) => services.some(({ port }) => port === host))),
      ...services.map(({ image, port, env }) => {
        const ports = [{ host: port, container: serverFor(image)?.port ?? port }];
        return { name: `${image}-${port}`, image, env, ports, source };
      }),
    ],
    setup: commands(setup),
    prepare: commands(prepare),
    test: commands([test]),
  };
}

const failureOf = ({ problem }: Tried): string => paragraphs(problem?.message, problem?.detail?.slice(-4_000));

/**
 * Has the analyst look for commands that work. This conversation can start set-up, which has a network, so it is told
 * nothing of the request, and cannot read the board.
 */
export async function repair(
  context: StepContext,
  failed: Tried,
  replayer: Replayer,
): Promise<{ found?: Trusted; reason?: string }> {
  const { repository, state, settings, budget } = context;
  context.report({ kind: "note", text: `${failed.problem?.message} The analyst looks for another way.` });
  const root = join(context.scratch, "repair");
  await Checkout.create(repository, state.base.sha, root);
  const shell = await context.openShell({ home: join(context.scratch, "repair-home") });

  const tries = new Map<string, Tried>();
  async function attempt(proposal: Proposal): Promise<Tried> {
    const key = JSON.stringify(proposal);
    const known = tries.get(key);
    if (known) return known;
    const tried = await replayer.replay(applied(failed.recipe, proposal));
    if (isTrusted(tried)) await replayer.confirm(tried);
    tries.set(key, tried);
    return tried;
  }
  const tryTool = defineTool({
    name: "try_recipe",
    description:
      "Replay a recipe in a clean checkout: set-up, then prepare, then the tests. Says whether it can be trusted.",
    input: Proposal,
    async run(proposal) {
      const tried = await attempt(proposal);
      return isTrusted(tried) ? `It can be trusted.\n${describeRun(tried.run)}` : failureOf(tried);
    },
  });

  const leftOut = await leftOutOf(context);
  const { spend, end } = await runAgent({
    ...chooseModel(connectTiers(context.model, settings), settings, "analyst", 0),
    system: promptOf(context, "codebase-analyst-set-up"),
    brief: writeBrief([
      ["recipe_that_failed", describeRecipe(failed.testbed?.recipe ?? failed.recipe, failed.testbed?.recipe.installs)],
      ["failure", failureOf(failed)],
      ["repository_map", repositoryMap([...(await repository.files(state.base.sha)).keys()], "", leftOut)],
      await excerpts(repository, state.base.sha, [...MANIFESTS, "CONTRIBUTING.md"]),
    ]),
    tools: [...readTools(folderSource(repository, root), leftOut), runTool({ root }, shell, 60), tryTool],
    result: Proposal,
    mayAsk: false,
    blockers: ["BLOCKER"],
    objections: async (proposal) => [failureOf(await attempt(proposal))].filter(Boolean),
    limits: {
      turns: Math.min(MOST.turns, settings.limits.turns),
      seconds: settings.limits.stepMinutes * 60,
      // The scan itself is still to be paid for.
      dollars: Math.min(MOST.dollars, (budget.slice - budget.spent) / 2),
    },
    onProgress: context.report,
    signal: context.signal,
  });
  budget.spent += spend.dollars;
  context.signal.throwIfAborted();
  if (end.kind === "blocked") return { reason: end.reason };
  const found = end.kind === "result" ? await attempt(end.value) : undefined;
  return found && isTrusted(found) ? { found } : {};
}
