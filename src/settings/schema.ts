import { z } from "zod";
import { parsePattern } from "../domain/hosts.ts";
import { Product } from "../domain/outputs/product.ts";
import { ConventionSettings } from "./conventions.ts";
import { Deploy } from "./deploy.ts";
import { Experts, ProviderName, type Tier } from "./experts.ts";
import { McpServers } from "./mcp/schema.ts";
import { Name, Pack } from "./packs.ts";
import { PluginSettings } from "./plugins/manifest.ts";
import { Price } from "./prices.ts";
import { Quality } from "./quality.ts";

export const SETTINGS_PATH = ".github/dev-genius.yml";
/** GitHub takes either ending for its own files, so people use both. */
export const SETTINGS_PATHS = [SETTINGS_PATH, ".github/dev-genius.yaml"];

const Line = z.string().trim().min(1);
const Amount = z.number().positive();
const Whole = z.number().int();
const Count = Whole.positive();

function byTier<T extends z.ZodType>(value: T, noun: string) {
  const of = (tier: Tier) => value.optional().describe(`The ${noun} of the ${tier} tier.`);
  return z.strictObject({ cheap: of("cheap"), standard: of("standard"), capable: of("capable") }).prefault({} as never);
}

export const Settings = z.strictObject({
  commands: z
    .strictObject({
      setup: Line.optional().describe("Installs dependencies, in place of the command that the lockfile implies."),
      test: Line.optional().describe("Runs the tests, in place of the detected command."),
      lint: Line.optional().describe("A linter that must pass at gates 0 and 5."),
      types: Line.optional().describe("A type check that must pass at gates 0 and 5."),
      build: Line.optional().describe("A build that runs before the tests and must pass at gates 0 and 5."),
      e2e: Line.optional().describe(
        "End-to-end tests that must pass at gate 5, given the started product in $BASE_URL.",
      ),
    })
    .prefault({})
    .describe("The repository's own commands."),
  budget: z
    .strictObject({
      dollars: Amount.default(10).describe("The most that one run may spend on models, in dollars."),
      dailyDollars: Amount.default(50).describe(
        "The most that all the repository's runs and questions may spend on models in one UTC day, in dollars.",
      ),
      questionDollars: Amount.default(1).describe("The most that the answer to one question may cost, in dollars."),
      stepDollars: Amount.default(3).describe("The slice of the budget that one job reserves, in dollars."),
      runnerMinutes: Count.default(300).describe(
        "No further expert starts once the jobs of a run have used this many minutes.",
      ),
    })
    .prefault({})
    .describe("What may be spent."),
  limits: z
    .strictObject({
      turns: Count.default(60).describe("The most model calls in one conversation."),
      stepMinutes: Amount.max(300).default(30).describe("The longest that one conversation may take."),
      commandMinutes: Amount.max(120).default(10).describe("The longest that one command or test run may take."),
    })
    .prefault({})
    .describe("Bounds on one step."),
  proof: z
    .strictObject({
      mutants: Count.max(500).default(20).describe("The most mutants that are tried for one change."),
      minMutants: Count.max(500)
        .optional()
        .describe("This many are tried though the verdict is settled. Unless set, 6 at gate 4 and none elsewhere."),
      mutantMinutes: Amount.max(60).default(3).describe("No further mutant is tried after this many minutes."),
      quietSeconds: Amount.optional().describe("A test run that reports nothing for this long is taken to hang."),
    })
    .prefault({})
    .describe("Bounds on the proof."),
  models: byTier(Line, "model").describe("The model of each tier. Unless set, its provider's default."),
  providers: byTier(ProviderName, "provider").describe(
    "Who serves each tier. Unless set, the model's maker or, failing that, the provider whose key is given.",
  ),
  prices: z
    .record(z.string(), Price)
    .default({})
    .describe("Prices by model, for a model that has no built-in price or to replace one."),
  experts: Experts.prefault({}).describe("The tier and effort that each expert starts with."),
  sandbox: z
    .strictObject({
      env: z
        .record(z.string().regex(/^[A-Za-z_][A-Za-z0-9_]*$/), z.string())
        .default({})
        .describe("Variables for every command, which agents can read."),
      ports: z
        .array(Whole.min(1).max(65_535))
        .default([])
        .describe("Ports of the host's loopback that commands may reach."),
      mounts: z
        .array(z.string().startsWith("/", "an absolute path"))
        .default([])
        .describe("Further absolute paths that commands may read."),
      hosts: z
        .array(z.string().refine(parsePattern, "a host such as example.com, *.example.com or localhost:4873"))
        .default([])
        .describe("Further hosts that set-up may reach, such as example.com, *.example.com or localhost:4873."),
      memoryMegabytes: Whole.min(64)
        .optional()
        .describe("The most memory that one command may hold, in place of 80% of the machine's."),
      processes: Whole.min(32)
        .optional()
        .describe("The most processes and threads of one command, in place of 4,096 or, if more, 256 for each core."),
    })
    .prefault({})
    .describe("What commands in the sandbox are given."),
  quality: Quality.prefault({}).describe("The thresholds and switches of gate 5's quality checks."),
  base: Line.optional().describe(
    "The branch that runs start from and make their pull requests to, unless --base names one.",
  ),
  conventions: ConventionSettings.prefault({}).describe("Overrides for the customs that are read from the repository."),
  product: Product.optional().describe("How to build, start and probe the product."),
  deploy: Deploy.optional().describe("The workflow that deploys a built idea once its pull request is merged."),
  app: z
    .strictObject({
      startCi: z
        .boolean()
        .default(false)
        .describe("Let the App open the pull request itself, which starts your CI on code that nobody has read."),
    })
    .prefault({})
    .describe("What the GitHub App may do."),
  otherPullRequests: z
    .enum(["pass", "verify"])
    .default("pass")
    .describe(
      "What the nine gates show on a pull request that is not a run's: a pass as not checked, or the result of dg verify.",
    ),
  mendCi: z
    .boolean()
    .default(true)
    .describe("When the repository's CI fails on a run's pull request, mend it unasked, twice at most."),
  signCommits: z
    .boolean()
    .default(false)
    .describe("Have GitHub sign the commits of new runs even where no ruleset demands it."),
  pack: Name.optional().describe("The pack of roles, steps and checks, in place of the one that is detected."),
  packs: z.record(Name, Pack).default({}).describe("The team's own packs, by name."),
  mcp: McpServers.default({}).describe("MCP servers that experts may use once a person has consented, by name."),
  plugins: PluginSettings.prefault({}).describe("Which of the plugins in .github/dev-genius/plugins/ are on."),
  spec: Line.optional().describe('The spec to use when the issue names none, or "none".'),
  batchSize: Whole.min(1).max(3).default(3).describe("The most tasks that are built side by side."),
  language: Line.optional().describe("The language of plans and reports, in place of the issue's."),
});
export type Settings = z.infer<typeof Settings>;
