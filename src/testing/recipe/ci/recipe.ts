import { posix } from "node:path";
import { distinct } from "../../../domain/lists.ts";
import { CHECK_KINDS, type Recipe, type RecipeCommand } from "../../../domain/outputs/recipe.ts";
import { findProjects } from "../../ecosystems/index.ts";
import type { View } from "../../view.ts";
import { mainChecks, otherSteps } from "./checks.ts";
import { type Chosen, chooseTests, isSpecialJob } from "./choose.ts";
import { mayBeShellScript } from "./files.ts";
import { jobsByEvent } from "./jobs.ts";
import type { Tree } from "./purpose.ts";
import { type Entry, type Reading, readJob } from "./reading.ts";
import { isPlain, standalone } from "./shell.ts";

/** Where no job tests a pull request, the first of these whose jobs run tests is read. */
const OTHER_EVENTS = ["pull_request_target", "merge_group", "push"];

/** The shell scripts that these texts name, and those that they name in turn. */
async function shellScripts(view: View, callers: string[], seen = new Set<string>()): Promise<Map<string, string>> {
  const named = new Set(callers.join("\n").match(/[\w.-]+/g));
  const isWanted = (path: string): boolean =>
    mayBeShellScript(path) && named.has(posix.basename(path)) && !seen.has(path);
  if (![...view.files.keys()].some(isWanted)) return new Map();
  const files = [...(await view.read(isWanted))];
  const found = new Map(files.filter(([path, text]) => /\.(ba)?sh$/.test(path) || /^#!.*\b(ba)?sh\b/.test(text)));
  const all = new Set([...seen, ...files.map(([path]) => path)]);
  return new Map([...found, ...(await shellScripts(view, [...found.values()], all))]);
}

function pathsOf({ files }: View): Set<string> {
  const paths = new Set([".", ...files.keys()]);
  for (const path of paths) paths.add(posix.dirname(path));
  return paths;
}

/** The variables that every test command has from its job. */
function sharedVariables(tests: Chosen[]): Recipe["variables"] {
  const [first] = tests;
  return Object.entries(first?.entry.jobEnv ?? {}).flatMap(([name, value]) =>
    first && isPlain(name, value) && tests.every(({ entry }) => entry.jobEnv[name] === value)
      ? { name, value, source: first.reading.instance.source }
      : [],
  );
}

/** Of a job that only checks, just what installs the checking tool is wanted. */
function installsFor({ reading, entry }: Chosen): Entry[] {
  const tools = entry.leaves.flatMap(({ purpose, words: [program] }) => (purpose === entry.purpose ? program : []));
  return reading.entries.filter(({ text }) =>
    text
      .split(/[\s/@=<>"']/)
      .slice(2)
      .some((word) => tools.includes(word)),
  );
}

/** A job that tests a built package throws the source away, and here the source is what is tested. */
function removesSource({ leaves }: Entry, { paths }: Tree): boolean {
  return leaves.some(
    ({ words: [program, ...rest], dir }) =>
      program === "rm" && rest.some((word) => paths.has(posix.join(dir, word).replace(/\/$/, ""))),
  );
}

function assemble(readings: Reading[], tests: Chosen[], copilot: Reading[], tree: Tree): Recipe {
  const lastTests = new Map(tests.map(({ reading, entry }) => [reading, entry]));
  const jobs = [...lastTests.keys(), ...copilot];
  const checking = [...lastTests.keys(), ...readings.filter((one) => !one.instance.isOptional && !isSpecialJob(one))];
  const others = readings.filter((one) => !checking.includes(one) && !one.instance.isOptional && !one.isDownstream);
  const checks = mainChecks(checking, others, tree);
  const variables = sharedVariables(tests);
  const shared = Object.fromEntries(variables.map(({ name, value }) => [name, value]));
  const command = (entry: Entry): RecipeCommand => ({
    ...standalone(entry, shared, tree.paths),
    source: entry.source,
    ...(entry.leaves.some(({ isOutside }) => isOutside) && { isOutside: true }),
  });
  const once = <One extends RecipeCommand>(all: One[]): One[] => distinct(all, ({ dir, text }) => `${dir} ${text}`);
  const byName = <One extends { name: string }>(all: One[]): One[] => distinct(all, ({ name }) => name);
  const before = [...lastTests].flatMap(([{ entries }, last]) => entries.slice(0, entries.indexOf(last)));
  const setup = [...before, ...copilot.flatMap(({ entries }) => entries), ...checks.flatMap(installsFor)];
  const prepare = before.filter(
    (entry) => /^(prepare|build|generate)$/.test(entry.purpose) && !removesSource(entry, tree),
  );
  // Of two set-ups of one tool in a job, the later is on PATH.
  const toolchains = [...jobs, ...checks.map(({ reading }) => reading)].flatMap((one) => one.toolchains.toReversed());
  const installs = setup.filter(({ purpose }) => purpose === "setup");
  const rest = otherSteps(checking, checks, [...installs, ...prepare, ...tests.map(({ entry }) => entry)], tree);
  const leftOut = [
    ...(tests.length > 0 ? [...jobs, ...checking] : [...readings, ...copilot]).flatMap((one) => one.leftOut),
    ...checking.flatMap(({ aside }) => aside),
    ...rest.leftOut,
  ];
  const check = (entry: Entry): Recipe["checks"] =>
    CHECK_KINDS.filter((kind) => kind === entry.purpose).map((kind) => ({ ...command(entry), kind }));
  return {
    toolchains: byName(toolchains).sort((a, b) => a.name.localeCompare(b.name)),
    packages: byName(jobs.flatMap(({ packages }) => packages)),
    services: byName(jobs.flatMap(({ instance }) => instance.services)),
    variables,
    setup: once(installs.map(command)),
    prepare: once(prepare.map((entry) => ({ ...command(entry), ...(entry.purpose === "build" && { isBuild: true }) }))),
    test: once(tests.map(({ entry }) => command(entry))),
    checks: [
      ...checks.flatMap(({ entry }) => check(entry)),
      ...rest.extras.flatMap(check).map((one) => ({ ...one, isExtra: true })),
    ],
    leftOut: distinct(leftOut, ({ text }) => text),
  };
}

/** An action that is told no version takes the one that the manifests state. */
async function withVersions(recipe: Recipe, { view, projects }: Tree): Promise<Recipe> {
  if (recipe.toolchains.every(({ version }) => version)) return recipe;
  const stated = (await Promise.all(projects.map(({ ecosystem, dir }) => ecosystem.toolchains(view, dir)))).flat();
  const toolchains = recipe.toolchains.map((own) => {
    const version = own.version ?? stated.find(({ name }) => name === own.name)?.version;
    return version ? { ...own, version } : own;
  });
  return { ...recipe, toolchains };
}

/** The tree, with the shell scripts that `callers` or its manifests name. */
export async function treeOf(view: View, callers: string[]): Promise<Tree> {
  // A broken manifest is reported by those who need it.
  const [projects, scripts] = await Promise.all([
    findProjects(view).catch(() => []),
    shellScripts(view, [...callers, ...view.texts.values()]),
  ]);
  return { view, paths: pathsOf(view), projects, scripts };
}

/** `texts` holds the workflows, the local actions and the version files. */
export async function recipeOf(view: View, texts: Map<string, string>): Promise<Recipe> {
  const tree = await treeOf(view, [...texts.values()]);
  const jobsFor = jobsByEvent(texts);
  const read = (event: string): Reading[] => jobsFor(event).map((instance) => readJob(instance, tree, texts));
  const [forPulls, copilot] = [read("pull_request"), read("copilot")];
  let [others, tests]: [Reading[], Chosen[]] = [[], chooseTests(forPulls, tree)];
  for (const event of OTHER_EVENTS) {
    if (tests.length > 0) break;
    others = read(event);
    tests = chooseTests(others, tree);
  }
  return withVersions(assemble([...forPulls, ...(tests.length > 0 ? others : [])], tests, copilot, tree), tree);
}
