import type { Settings } from "../settings/schema.ts";
import { MANIFEST, parseManifest, scriptsOf } from "../testing/install/manifest.ts";
import { scriptsReached } from "../testing/script.ts";
import type { Testbed } from "../testing/testbed.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { type Checked, notRun, ran } from "./result.ts";

export const COMMAND_CHECKS = ["types", "lint", "build"] as const;
type CommandCheck = (typeof COMMAND_CHECKS)[number];

export const SCRIPTS: Record<CommandCheck, string[]> = {
  types: ["typecheck", "type-check", "check-types", "check:types", "lint:types", "test:types", "types"],
  lint: ["lint"],
  build: ["build"],
};

/** A file at the top of the repository, what it must say, and the command that this calls for. The first to fit counts. */
const SIGNS: Record<CommandCheck, [file: string, says: RegExp, command: string][]> = {
  types: [
    ["Makefile", /^typecheck:/m, "make typecheck"],
    // Plain `tsc` does not follow references, and would pass a project that is all references without reading a line.
    ["tsconfig.json", /"references"\s*:\s*\[\s*[^\s\]]/, "tsc --build"],
    ["tsconfig.json", /^/, "tsc --noEmit"],
    ["mypy.ini", /^/, "mypy ."],
    ["pyproject.toml", /^\[tool\.mypy\]/m, "mypy ."],
  ],
  lint: [
    ["Makefile", /^lint:/m, "make lint"],
    ["ruff.toml", /^/, "ruff check ."],
    [".ruff.toml", /^/, "ruff check ."],
    ["pyproject.toml", /^\[tool\.ruff[.\]]/m, "ruff check ."],
    ["go.mod", /^/, "go vet ./..."],
  ],
  build: [["go.mod", /^/, "go build ./..."]],
};

const NOT_FOUND = 127;

/** The configured command, or else the one that the tree's own files point to. */
export async function commandFor(
  check: CommandCheck,
  repository: Repository,
  tree: string,
  commands: Settings["commands"],
): Promise<string | undefined> {
  if (commands[check]) return commands[check];
  const files = await repository.files(tree);
  const scripts = await scriptsIn(repository, tree);
  const script = SCRIPTS[check].find((name) => scripts[name] && !/\s--watch\b/.test(scripts[name]));
  if (script) return `npm run ${script}`;
  for (const [file, says, command] of SIGNS[check])
    if (files.has(file) && says.test(`${await repository.read(tree, file)}`)) return command;
  return undefined;
}

async function scriptsIn(repository: Repository, tree: string): Promise<Record<string, string>> {
  return scriptsOf(parseManifest(await repository.read(tree, MANIFEST)) ?? {});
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
  const script = /^npm run (\S+)$/.exec(command)?.[1];
  if (suiteHolds && script && scriptsReached(testbed.project.test, await scriptsIn(repository, tree)).has(script))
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
