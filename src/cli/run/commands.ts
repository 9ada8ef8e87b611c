import { Argument, type Command as Commander, InvalidArgumentError, Option } from "commander";
import { Problem } from "../../domain/errors/problem.ts";
import { BUILD_OPTIONS } from "../../github/read/commands/build-options.ts";
import { parseCommand } from "../../github/read/commands/parse-command.ts";
import { COMMANDS, type Command, type CommandName } from "../../pipeline/commands/index.ts";
import type { Secrets } from "../../workspace/secrets.ts";
import { interruptibly } from "../interruptibly.ts";
import type { Terminal } from "../terminal.ts";
import { build, findRun, goal, halt, review, start, status, steer } from "./actions.ts";
import { finish } from "./drive.ts";
import { ENDINGS, type Ending } from "./endings.ts";
import { type Local, openLocal } from "./local.ts";

interface Options {
  sandbox?: boolean;
  run?: string;
  finish?: Ending;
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

/** The commands that start, steer and end a local run. */
export function addRunCommands(program: Commander, terminal: Terminal, secrets: Secrets): void {
  async function withLocal(options: Options, work: (local: Local) => Promise<number>): Promise<void> {
    process.exitCode = await interruptibly(async (scratch, signal) =>
      work(await openLocal({ scratch, sandboxed: options.sandbox !== false, secrets, terminal, signal })),
    );
  }

  function onRun(name: string, description: string): Commander {
    return program
      .command(name)
      .description(description)
      .option("--run <id>", "the run to act on (default: the latest)");
  }

  function runningSteps(command: Commander): Commander {
    return command
      .option("--no-sandbox", "run the repository's and the agents' commands with no isolation")
      .addOption(
        new Option("--finish <choice>", "what to do once all gates have passed").choices(Object.keys(ENDINGS)),
      );
  }

  function steering(name: CommandName): Commander {
    return runningSteps(onRun(name, COMMANDS[name].effect));
  }

  function order(command: Command, options: Options): Promise<void> {
    return withLocal(options, async (local) =>
      steer(local, await findRun(local, options.run), command, options.finish),
    );
  }

  function end(choice: Ending | undefined, options: Options): Promise<void> {
    return withLocal(options, async (local) => finish(local, await findRun(local, options.run), choice));
  }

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
    withLocal(options, async (local) => status(local, await findRun(local, options.run), options.run !== undefined)),
  );
  onRun("finish", "Merge, open a pull request for, keep or discard a change that has passed")
    .addArgument(new Argument("[choice]").choices(Object.keys(ENDINGS)))
    .action(end);
}
