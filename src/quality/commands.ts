import type { Settings } from "../settings/schema.ts";
import type { CommandCheck } from "../testing/ecosystems/ecosystem.ts";
import { scriptsIn, viewOf } from "../testing/ecosystems/index.ts";
import { checkIn } from "../testing/recipe/checks.ts";
import type { Testbed } from "../testing/testbed.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { type Checked, notRun, ran } from "./result.ts";

export const COMMAND_CHECKS = ["types", "lint", "build"] as const;

const NOT_FOUND = 127;

/** The configured command, or else the one that the tree's own files point to. */
export async function commandFor(
  check: CommandCheck,
  repository: Repository,
  tree: string,
  commands: Settings["commands"],
): Promise<string | undefined> {
  return commands[check] ?? (await checkIn(await viewOf(repository, tree), check))?.text;
}

export interface CommandSetting {
  testbed: Testbed;
  repository: Repository;
  base: string;
  commands: Settings["commands"];
}

/** `suiteHolds` says that the test script has just passed on the tree, with whatever else it runs. */
export async function checkCommand(
  check: CommandCheck,
  { testbed, repository, base, commands }: CommandSetting,
  tree: string,
  suiteHolds: boolean,
): Promise<Checked> {
  const command = await commandFor(check, repository, tree, commands);
  if (!command) return notRun(check, `No command was found, and commands.${check} is not set.`);
  if (suiteHolds && check === "build" && commands.build) return ran(check, `${command} passed, before the tests.`);
  const reached = suiteHolds ? scriptsIn(await viewOf(repository, tree), ".", testbed.project.test) : [];
  if (reached.some((script) => script.command === command))
    return ran(check, `${command} passed, as a part of the test script.`);

  const { exitCode, output, timedOut } = await testbed.runCommand(tree, command);
  if (exitCode === 0) return ran(check, `${command} passed.`);
  // Gate 0 has seen a configured command pass on the base.
  if (!commands[check]) {
    const isOld = (await commandFor(check, repository, base, commands)) === command;
    const before = isOld ? (await testbed.runCommand(base, command)).exitCode : undefined;
    if (exitCode === NOT_FOUND && before !== 0)
      return notRun(check, `${command} needs a program that is not installed.`);
    if (isOld && before !== 0) return notRun(check, `${command} fails before the change too, so it shows nothing.`);
  }
  const text = `The command for ${check} fails: ${command}\n${output.slice(-3_000)}${timedOut ? "\n(timed out)" : ""}`;
  return ran(check, `${command} failed.`, [{ text, identity: [command] }]);
}
