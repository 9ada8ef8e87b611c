import { type Command, InvalidArgumentError } from "commander";
import { ACTION_REFERENCE } from "../../install/record.ts";
import type { Secrets } from "../../workspace/secrets.ts";
import type { Terminal } from "../terminal.ts";
import type { InitOptions } from "./init.ts";
import type { Session } from "./session.ts";
import type { UninstallOptions } from "./uninstall.ts";

function actionReference(text: string): string {
  const reference = text.normalize("NFKC").trim();
  if (!ACTION_REFERENCE.test(reference)) throw new InvalidArgumentError("It must look like owner/repo@ref.");
  return reference;
}

export function addSetup(program: Command, terminal: Terminal, secrets: Secrets): void {
  async function perform(work: (session: Session) => Promise<number>): Promise<void> {
    process.exitCode = await (await import("./session.ts")).withSession(terminal, secrets, work);
  }
  const planning = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option("-y, --yes", "agree to every question, but leave the workflows' default token as it is")
      .option("--dry-run", "print the plan and change nothing");

  planning("init", "Install Dev-Genius in this repository, or upgrade it and keep your edits")
    .option("--action <owner/repo@ref>", "use a published action, and copy no bundle", actionReference)
    .option("--no-action", "go back to the bundled action")
    .option("--app", "install only the workflows that the GitHub App needs")
    .option("--no-app", "go back to working without the App")
    .option("--no-tests", "do not run the tests")
    .action((options: InitOptions) => perform(async (session) => (await import("./init.ts")).init(session, options)));
  planning("uninstall", "Remove the ruleset, then the files that dg init wrote")
    .option("--files-only", "do not look at GitHub; any rule that requires the gates is yours to remove")
    .action((options: UninstallOptions) =>
      perform(async (session) => (await import("./uninstall.ts")).uninstall(session, options)),
    );
  program
    .command("doctor")
    .description("Check the key, models, sandbox, tests, workflows and GitHub's settings, and say how to mend each")
    .action(() => perform(async (session) => (await import("./doctor.ts")).doctor(session)));
}
