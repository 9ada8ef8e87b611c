import { posix } from "node:path";
import { CHECK_KINDS, EMPTY_RECIPE, type Recipe, type RecipeCommand } from "../../../domain/outputs/recipe.ts";
import { findProjects } from "../../ecosystems/index.ts";
import type { View } from "../../view.ts";
import { type Chosen, chooseTests } from "./choose.ts";
import { jobsByEvent } from "./jobs.ts";
import type { Tree } from "./purpose.ts";
import { type Entry, type Reading, readJob } from "./reading.ts";
import { isPlain, standalone } from "./shell.ts";

/** In order: the first whose jobs run tests is read. */
const EVENTS = ["pull_request", "pull_request_target", "merge_group", "push"];

function distinct<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const keys = items.map(keyOf);
  return items.filter((_, index) => keys.indexOf(`${keys[index]}`) === index);
}

/** The shell scripts that the workflows or the manifests name. */
async function shellScripts(view: View, texts: Map<string, string>): Promise<Map<string, string>> {
  const callers = [...texts, ...view.texts].map(([, text]) => text).join("\n");
  const named = new Set(callers.match(/(?<=\/)[\w-]+(?![\w./@-])|[\w.-]+\.(ba)?sh\b/g));
  const files = await view.read((path) => named.has(posix.basename(path)));
  return new Map([...files].filter(([path, text]) => /\.(ba)?sh$/.test(path) || /^#!.*\b(ba)?sh\b/.test(text)));
}

function pathsOf({ files }: View): Set<string> {
  const paths = new Set(files.keys());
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

function checksOf(readings: Reading[]): Chosen[] {
  const all = readings.flatMap((reading) =>
    reading.entries
      .filter(({ purpose }) => CHECK_KINDS.some((kind) => kind === purpose))
      .map((entry) => ({ reading, entry })),
  );
  // Jobs and cells repeat a check with other flags.
  return distinct(
    all,
    ({ entry }) => `${entry.dir} ${entry.leaves.map(({ words }) => words.slice(0, 3).join(" ").replace(/ -.*/, ""))}`,
  );
}

function assemble(readings: Reading[], tests: Chosen[], copilot: Reading[]): Recipe {
  const testJobs = [...new Set(tests.map(({ reading }) => reading))];
  const checks = checksOf([
    ...testJobs,
    ...readings.filter(({ instance, isDownstream }) => !instance.isOptional && !isDownstream),
  ]);
  const jobs = [...testJobs, ...copilot];
  const variables = sharedVariables(tests);
  const shared = Object.fromEntries(variables.map(({ name, value }) => [name, value]));
  const command = (entry: Entry): RecipeCommand => ({
    text: standalone(entry, shared),
    dir: entry.dir,
    source: entry.source,
  });
  const once = <One extends RecipeCommand>(commands: One[]): One[] =>
    distinct(commands, ({ dir, text }) => `${dir} ${text}`);
  const lastTests = new Map(tests.map(({ reading, entry }) => [reading, entry]));
  const before = [...lastTests].flatMap(([{ entries }, last]) => entries.slice(0, entries.indexOf(last)));
  // Of a job that only checks, just what installs the checking tool.
  const forChecks = checks.flatMap(({ reading, entry }) =>
    reading.entries.filter(({ text }) =>
      entry.leaves.some(({ words: [tool] }) =>
        text
          .split(/[\s/@=<>"']/)
          .slice(2)
          .includes(`${tool}`),
      ),
    ),
  );
  const setup = [...before, ...copilot.flatMap(({ entries }) => entries), ...forChecks].filter(
    ({ purpose }) => purpose === "setup",
  );
  const prepare = before.filter(({ purpose }) => /^(prepare|build|generate)$/.test(purpose));
  const toolchains = [...jobs, ...checks.map(({ reading }) => reading)].flatMap((reading) =>
    reading.toolchains.toReversed(),
  );
  return {
    toolchains: distinct(toolchains, ({ name }) => name).sort((a, b) => a.name.localeCompare(b.name)),
    packages: distinct(
      jobs.flatMap(({ packages }) => packages),
      ({ name }) => name,
    ),
    services: distinct(
      jobs.flatMap(({ instance }) => instance.services),
      ({ name }) => name,
    ),
    variables,
    setup: once(setup.map(command)),
    prepare: once(prepare.map((entry) => ({ ...command(entry), ...(entry.purpose === "build" && { isBuild: true }) }))),
    test: once(tests.map(({ entry }) => command(entry))),
    checks: checks.flatMap(({ entry }) =>
      CHECK_KINDS.filter((kind) => kind === entry.purpose).map((kind) => ({ ...command(entry), kind })),
    ),
    leftOut: distinct(
      (tests.length > 0 ? jobs : [...readings, ...copilot]).flatMap(({ leftOut }) => leftOut),
      ({ text }) => text,
    ),
  };
}

/** `texts` holds the workflows, the local actions and the version files. */
export async function recipeOf(view: View, texts: Map<string, string>): Promise<Recipe> {
  // A broken manifest is reported by those who need it.
  const [projects, scripts] = await Promise.all([findProjects(view).catch(() => []), shellScripts(view, texts)]);
  const tree: Tree = { view, projects, scripts };
  const jobsFor = jobsByEvent(texts);
  const read = (event: string): Reading[] => jobsFor(event).map((instance) => readJob(instance, tree, texts));
  const [paths, copilot] = [pathsOf(view), read("copilot")];
  let untested: Reading[] = [];
  for (const event of EVENTS) {
    const readings = read(event);
    const tests = chooseTests(readings, paths);
    if (tests.length > 0) return assemble([...untested, ...readings], tests, copilot);
    if (event === EVENTS[0]) untested = readings;
  }
  return untested.length + copilot.length > 0 ? assemble(untested, [], copilot) : EMPTY_RECIPE;
}
