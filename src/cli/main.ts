import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, Command as Commander, CommanderError, InvalidArgumentError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { COMMANDS, type Command, type CommandName } from "../domain/command.ts";
import { stopFor } from "../domain/events.ts";
import { asProblem, Problem } from "../domain/problem.ts";
import { BUILD_OPTIONS } from "../github/build-options.ts";
import { parseCommand } from "../github/parse-command.ts";
import { stopLines } from "../report/terminal.ts";
import { Secrets } from "../workspace/secrets.ts";
import { build, findRun, goal, halt, review, start, status, steer } from "./commands.ts";
import { EXIT, finish } from "./drive.ts";
import { ENDINGS, type Ending } from "./endings.ts";
import { addHistory } from "./history.ts";
import { type Local, openLocal } from "./local.ts";
import { githubTokens } from "./origin.ts";
import { addSetup } from "./setup/commands.ts";
import { showSpec } from "./spec.ts";
import { copyTemplates } from "./templates.ts";
import { Terminal } from "./terminal.ts";
import { addVerify } from "./verify.ts";

interface Options {
  sandbox?: boolean;
  run?: string;
  finish?: Ending;
}

const secrets = new Secrets([process.env.ANTHROPIC_API_KEY, process.env.DEV_GENIUS_REGISTRY_TOKEN, ...githubTokens()]);
const terminal = new Terminal(secrets);
const program = new Commander("dg").description(manifest.description).version(manifest.version).exitOverride();

// A reader such as `head` may close the pipe early, which must not end a run in the middle of a step.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

async function withLocal(options: Options, work: (local: Local) => Promise<number>): Promise<void> {
  // The first Ctrl-C lets the step record what it spent. A second ends the process.
  const interrupted = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupted.abort());
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "dev-genius-")));
  try {
    process.exitCode = await work(
      await openLocal({ scratch, sandboxed: options.sandbox !== false, secrets, terminal, signal: interrupted.signal }),
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function onRun(name: string, description: string): Commander {
  return program.command(name).description(description).option("--run <id>", "the run to act on (default: the latest)");
}

function runningSteps(command: Commander): Commander {
  return command
    .option("--no-sandbox", "run the repository's and the agents' commands with no isolation")
    .addOption(new Option("--finish <choice>", "what to do once all gates have passed").choices(Object.keys(ENDINGS)));
}

function steering(name: CommandName): Commander {
  return runningSteps(onRun(name, COMMANDS[name].effect));
}

function order(command: Command, options: Options): Promise<void> {
  return withLocal(options, async (local) => steer(local, await findRun(local, options.run), command, options.finish));
}

function end(choice: Ending | undefined, options: Options): Promise<void> {
  return withLocal(options, async (local) => finish(local, await findRun(local, options.run), choice));
}

function asTyped(name: CommandName, words: string | string[] = []): Command {
  const parsed = parseCommand(["/dg", name, words].flat().join(" "));
  if (parsed && "command" in parsed) return parsed.command;
  throw new Problem("usage", `${parsed?.mistake}`.replaceAll("/dg", "dg"), "");
}

function positive(text: string): number {
  const number = Number(text.replace(/^[$#]/, ""));
  if (!Number.isFinite(number) || number <= 0) throw new InvalidArgumentError("It must be a number above 0.");
  return number;
}

addSetup(program, terminal, secrets);
for (const name of ["run", "plan"] as const) {
  runningSteps(program.command(name).description(COMMANDS[name].effect))
    .argument("<request...>", "what you want changed")
    .action((words: string[], options: Options) =>
      withLocal(options, (local) => start(local, { name, text: words.join(" ") }, options.finish)),
    );
}
const building = runningSteps(program.command("build").description(COMMANDS.build.effect))
  .argument("[idea...]", "what you want built")
  .action((words: string[], options: Options & Record<string, unknown>) => {
    const given = BUILD_OPTIONS.filter(({ key }) => options[key]);
    const flags = given.map(({ flag, key, choices }) => `--${flag}${choices ? ` ${options[key]}` : ""}`);
    const command = asTyped("build", flags) as Extract<Command, { name: "build" }>;
    return withLocal(options, (local) => build(local, words.join(" "), command.options, options.finish));
  });
for (const { flag, choices, effect } of BUILD_OPTIONS)
  building.option(`--${flag}${choices ? ` <${choices.join("|")}>` : ""}`, effect.replaceAll("`", ""));
steering("approve")
  .argument("[n]", "the plan's number", positive)
  .action((plan: number | undefined, options: Options) => order({ name: "approve", plan }, options));
for (const name of ["revise", "answer"] as const) {
  steering(name)
    .argument("<text...>")
    .action((words: string[], options: Options) => order({ name, text: words.join(" ") }, options));
}
runningSteps(onRun("fix", "Reproduce and fix a bug. With --run, change what that run has built"))
  .argument("<text...>")
  .action((words: string[], options: Options) => {
    const text = words.join(" ");
    return options.run
      ? order({ name: "fix", text }, options)
      : withLocal(options, (local) => start(local, { name: "fix", text }, options.finish));
  });
program
  .command("review")
  .description("Review the commits on this branch, running none of their code")
  .option("--base <ref>", "what to compare with (default: the default branch)")
  .action(({ base }: { base?: string }) => withLocal({}, (local) => review(local, base)));
program
  .command("spec")
  .description("List the requirements of the specs in a repository, a folder or a file")
  .argument("[path]")
  .option("--json", "print JSON")
  .action((path: string | undefined, { json }: { json?: boolean }) => showSpec(path, json === true, terminal));
program
  .command("templates")
  .description("Copy the prompts and document templates into .github/dev-genius/, for the team to edit")
  .argument("[name...]", "which to copy (default: all)")
  .action((names: string[]) => copyTemplates(names, terminal));
program
  .command("plugins")
  .description("Check and list the plugins in .github/dev-genius/plugins/")
  .option("--example", "first add the example, a gate against debugging leftovers")
  .action(async (options: { example?: boolean }) => (await import("./plugins.ts")).showPlugins(options, terminal));
steering("goal")
  .argument("<condition...>")
  .action((words: string[], options: Options) =>
    withLocal(options, (local) => goal(local, options.run, words.join(" "), options.finish)),
  );
// These read their arguments exactly as a comment does.
for (const [name, args] of [
  ["retry", "[gate]"],
  ["consent", "<yes-or-no>"],
  ["loop", "<interval...>"],
  ["waive", "<id-and-reason...>"],
  ["defer", "<ids-and-decision...>"],
] as const) {
  steering(name)
    .argument(args)
    .action((words: string | string[] | undefined, options: Options) => order(asTyped(name, words), options));
}
for (const name of ["resume", "sync"] as const) steering(name).action((options: Options) => order({ name }, options));
onRun("merge", "Merge the judged commit into the branch that the run began on").action((options: Options) =>
  end("merge", options),
);
onRun("discard", "End the run and delete its work branch").action((options: Options) => end("discard", options));
steering("budget")
  .argument("<dollars>", "the new cap", positive)
  .action((dollars: number, options: Options) => order({ name: "budget", dollars }, options));
for (const name of ["pause", "takeover", "cancel"] as const) {
  onRun(name, COMMANDS[name].effect).action((options: Options) =>
    withLocal(options, async (local) => halt(local, await findRun(local, options.run), { name })),
  );
}
onRun("status", COMMANDS.status.effect).action((options: Options) =>
  withLocal(options, async (local) => status(local, await findRun(local, options.run))),
);
onRun("finish", "Merge, open a pull request for, keep or discard a change that has passed")
  .addArgument(new Argument("[choice]").choices(Object.keys(ENDINGS)))
  .action(end);

addHistory(program, terminal, secrets);
program
  .command("serve")
  .description("Run the GitHub App or, with no APP_ID, the page that registers it")
  .option("--url <address>", "when registering: where GitHub will reach the App (default: where you open the page)")
  .action(async ({ url }: { url?: string }) => (await import("../app.ts")).serve(url));

addVerify(program, terminal, secrets);

try {
  await program.parseAsync();
} catch (error) {
  // Commander has already said what was wrong.
  if (!(error instanceof CommanderError)) terminal.warn(...stopLines(stopFor(asProblem(error))).filter(Boolean));
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.done : EXIT.usage;
}
