import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { KEYS } from "../agent/providers/keys.ts";
import { asProblem } from "../domain/errors/problem.ts";
import { stopFor } from "../domain/events.ts";
import { stopLines } from "../report/terminal/lines.ts";
import { Secrets } from "../workspace/secrets.ts";
import { EXIT } from "./exit.ts";
import { addHistory } from "./history.ts";
import { githubTokens } from "./origin.ts";
import { addRunCommands } from "./run/commands.ts";
import { addSetup } from "./setup/commands.ts";
import { Terminal } from "./terminal.ts";
import { addVerify } from "./verify.ts";

/** Every command and option of `dg`. It throws where commander would exit. */
export function createProgram(terminal: Terminal, secrets: Secrets): Command {
  const program = new Command("dg").description(manifest.description).version(manifest.version).exitOverride();
  addSetup(program, terminal, secrets);
  addRunCommands(program, terminal, secrets);
  addHistory(program, terminal, secrets);
  addVerify(program, terminal, secrets);
  program
    .command("spec")
    .description("List the requirements of the specs in a repository, a folder or a file")
    .argument("[path]")
    .option("--json", "print JSON")
    .action(async (path: string | undefined, { json }: { json?: boolean }) =>
      (await import("./spec.ts")).showSpec(path, json === true, terminal),
    );
  program
    .command("templates")
    .description("Copy the prompts and document templates into .github/dev-genius/, for the team to edit")
    .argument("[name...]", "which to copy (default: all)")
    .action(async (names: string[]) => (await import("./templates.ts")).copyTemplates(names, terminal));
  program
    .command("plugins")
    .description("Check and list the plugins in .github/dev-genius/plugins/")
    .option("--example", "first add the example, a gate against debugging leftovers")
    .action(async (options: { example?: boolean }) => (await import("./plugins.ts")).showPlugins(options, terminal));
  program
    .command("serve")
    .description("Run the GitHub App or, with no APP_ID, the page that registers it")
    .option("--url <address>", "when registering: where GitHub will reach the App (default: where you open the page)")
    .action(async ({ url }: { url?: string }) => (await import("../app.ts")).serve(url));
  return program;
}

/** Carries out one command line, and sets the exit code. */
export async function runProgram(args: string[]): Promise<void> {
  const given = [...KEYS, "DEV_GENIUS_REGISTRY_TOKEN"].map((name) => process.env[name]);
  const secrets = new Secrets([...given, ...githubTokens()]);
  const terminal = new Terminal(secrets);
  try {
    await createProgram(terminal, secrets).parseAsync(args, { from: "user" });
  } catch (error) {
    // Commander has already said what was wrong.
    if (!(error instanceof CommanderError)) terminal.warn(...stopLines(stopFor(asProblem(error))).filter(Boolean));
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.done : EXIT.usage;
  }
}
