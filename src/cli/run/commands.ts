import { Argument, type Command as Commander, InvalidArgumentError, Option } from "commander";
import { Problem } from "../../domain/errors/problem.ts";
import { parseCommand } from "../../github/read/commands/parse-command.ts";
import type { Definition } from "../../pipeline/commands/definition.ts";
import { CLI_COMMANDS, COMMANDS, type Command } from "../../pipeline/commands/index.ts";
import { valueSyntax } from "../../pipeline/commands/options.ts";
import { changesCode, isAside } from "../../pipeline/flows/flows.ts";
import type { Secrets } from "../../workspace/secrets.ts";
import { interruptibly } from "../interruptibly.ts";
import type { Terminal } from "../terminal.ts";
import type { Options } from "./actions.ts";
import { ENDINGS, type Ending } from "./endings.ts";
import type { Local } from "./local.ts";

const RUN = ["--run <id>", "the run to act on (default: the latest)"] as const;

function asTyped(name: string, words: string[]): Command {
  const parsed = parseCommand(["/dg", name, ...words].join(" "));
  if (parsed?.command) return parsed.command;
  throw new Problem("usage", `${parsed?.mistake}`.replaceAll("/dg", "dg"), "");
}

function commandOf(typed: Commander, { options = [], cli = {} }: Definition): Command {
  const [name, values] = [typed.name(), typed.opts()];
  if (cli.number) return { name, [cli.number]: typed.processedArgs[0] } as Command;
  // A name is taken as the shell gave it, with none of a comment's spelling.
  const given = options.filter(({ key }) => values[key] !== undefined);
  const names = Object.fromEntries(given.filter(({ value }) => value).map(({ key }) => [key, values[key]]));
  const flags = given.flatMap(({ flag, key, choices, value }) =>
    value ? [] : `--${flag}${choices ? ` ${values[key]}` : ""}`,
  );
  if (!cli.verbatim) return asTyped(name, [...flags, ...typed.args]);
  return { ...(options.length > 0 ? asTyped(name, flags) : {}), ...names, name, text: typed.args.join(" ") } as Command;
}

function positive(text: string): number {
  const number = Number(text.replace(/^[$#]/, ""));
  if (!Number.isFinite(number) || number <= 0) throw new InvalidArgumentError("It must be a number above 0.");
  return number;
}

/** The commands that start, steer and end a local run. */
export function addRunCommands(program: Commander, terminal: Terminal, secrets: Secrets): void {
  async function withLocal(options: Options, work: (local: Local) => Promise<number>): Promise<void> {
    const { openLocal } = await import("./local.ts");
    process.exitCode = await interruptibly(async (scratch, signal) =>
      work(await openLocal({ scratch, sandboxed: options.sandbox !== false, secrets, terminal, signal })),
    );
  }

  for (const [name, definition] of Object.entries(CLI_COMMANDS)) {
    if (definition.cli?.omitted) continue;
    const typed: Commander = describe(program.command(name), definition).action(async () => {
      const [command, options] = [commandOf(typed, definition), typed.opts<Options>()];
      if (definition.reply) terminal.print(definition.reply(command, COMMANDS));
      else await withLocal(options, async (local) => (await import("./actions.ts")).perform(local, command, options));
    });
  }
  program
    .command("finish")
    .description("Merge, open a pull request for, keep or discard a change that has passed")
    .option(...RUN)
    .addArgument(new Argument("[choice]").choices(Object.keys(ENDINGS)))
    .action((choice: Ending | undefined, options: Options) =>
      withLocal(options, async (local) => {
        const [{ finish }, { findRun }] = await Promise.all([import("./drive.ts"), import("./actions.ts")]);
        return finish(local, await findRun(local, options.run), choice);
      }),
    );
}

function describe(typed: Commander, definition: Definition): Commander {
  const { help, read, flow, apply, showsStatus, options = [], cli = {} } = definition;
  const [syntax, about = ""] = cli.argument ?? (read && !cli.ending ? ["[words...]"] : []);
  if (syntax && cli.number) typed.argument(syntax, about, positive);
  else if (syntax) typed.argument(syntax, about);
  if (apply || showsStatus) typed.option(...RUN);
  if (flow && (changesCode(flow) || isAside(flow))) {
    const help = "an image or a text file for the experts to read; give it once for each";
    typed.option("--attach <file>", help, (file, files: string[] = []) => [...files, file]);
  }
  if (flow && isAside(flow)) return typed.description(help);
  if (flow && !changesCode(flow)) typed.option("--base <ref>", "what to compare with (default: the default branch)");
  else if ((flow || apply) && !cli.runsNoStep && !cli.ending) {
    typed.option("--no-sandbox", "run the repository's and the agents' commands with no isolation");
    typed.addOption(
      new Option("--finish <choice>", "what to do once all gates have passed").choices(Object.keys(ENDINGS)),
    );
  }
  for (const option of options) {
    const value = valueSyntax(option);
    typed.option(`--${option.flag}${value ? ` <${value}>` : ""}`, option.effect.replaceAll("`", ""));
  }
  return typed.description(cli.help ?? help);
}
