import { connectTiers } from "../../agent/models.ts";
import { asProblem, Problem } from "../../domain/errors/problem.ts";
import { attempt, type Finding, failed, findingOf, notChecked, ok } from "../../install/finding.ts";
import {
  checkDeployed,
  checkPullPermission,
  checkRequired,
  checkSecret,
  type GitHubRepository,
} from "../../install/github/repository.ts";
import { checkModels, NO_KEY } from "../../install/model-checks.ts";
import { refuseOpenConflicts } from "../../install/plan.ts";
import { detectStack } from "../../install/stack.ts";
import { checkToolchains } from "../../install/toolchains.ts";
import { openTestShell, tryTests } from "../../install/try-tests.ts";
import { checkFiles } from "../../install/workflows.ts";
import { SETTINGS_PATH, type Settings } from "../../settings/schema.ts";
import { EXIT } from "../exit.ts";
import { modelAccess } from "../run/local.ts";
import { checkTeamFiles } from "../team-files.ts";
import { reachGitHub, type Session, settingsOnDisk, testSetupFor } from "./session.ts";

/** Prints each finding as it comes, since the tests may take minutes. */
type Show = (name: string, ...findings: Finding[]) => void;

const BY_HAND = "Use an admin's token that may read the repository's administration and secrets.";

function findingLines(name: string, finding: Finding): string[] {
  const label = { ok: "ok", failed: "FAILED", "not checked": "not checked" }[finding.state];
  const [first, ...rest] = finding.text.split("\n");
  const detail = finding.state === "ok" ? [] : (finding.detail?.trim().split("\n").slice(-20) ?? []);
  const fix = finding.state === "ok" || !finding.fix ? [] : `Fix: ${finding.fix}`.split("\n");
  const more = [...rest, ...detail.map((line) => `| ${line}`), ...fix];
  return [`${label.padEnd(13)}${name.padEnd(17)}${first}`, ...more.map((line) => `${" ".repeat(30)}${line}`)];
}

async function examineModels(
  { secrets, signal }: Session,
  settings: Settings,
  hasSecret: boolean,
  show: Show,
): Promise<void> {
  let tiers: ReturnType<typeof connectTiers>;
  try {
    tiers = connectTiers(modelAccess(secrets), settings);
  } catch (error) {
    const problem = asProblem(error);
    // Whoever uses only the Action keeps no key on their machine.
    show(
      "key",
      hasSecret && problem.kind === "key"
        ? notChecked(`On this machine: ${problem.message}`, "Set the key here too, to try it.")
        : findingOf(problem),
    );
    return show("models", NO_KEY);
  }
  for (const { key, models } of await checkModels(tiers, settings, signal)) {
    show("key", key);
    show("models", ...models);
  }
}

async function examineTests(session: Session, settings: Settings, show: Show): Promise<void> {
  const setup = testSetupFor(session, settings);
  const { shell, noSandbox } = await openTestShell(setup);
  const elsewhere = process.platform !== "linux";
  if (!noSandbox) show("sandbox", ok("Bubblewrap works on this machine."));
  else if (elsewhere) show("sandbox", notChecked(`${noSandbox.message} Jobs on GitHub set up their own.`));
  else show("sandbox", findingOf(noSandbox));
  show("toolchains", await attempt(() => checkToolchains(setup, session.tree)));
  const tests = await attempt(async () => {
    const { hasTests, hasTestFiles, hasStarter } = await detectStack(session.repository, session.tree);
    if (settings.commands.test || hasTests || hasStarter) {
      const { recipe, ...finding } = await tryTests(setup, shell, session.tree);
      const lines = recipe.map(({ label, text, source }) => `${label.padEnd(10)}${text}  (${source})`);
      session.terminal.print(...lines.map((line, at) => (at ? "" : "recipe").padStart(19).padEnd(30) + line));
      return finding;
    }
    if (hasTestFiles)
      return notChecked(
        "There are test files, but nothing says how to run them. In a run, the codebase analyst looks for a way.",
        `Set commands.test in ${SETTINGS_PATH} to spare it that.`,
      );
    const fix = `Commit some, or set commands.test in ${SETTINGS_PATH}. For a new project, /dg build sets them up.`;
    return notChecked(
      "The last commit has no tests that Dev-Genius can find, nor a project that it can set them up for.",
      fix,
    );
  });
  show("tests", tests);
}

async function examineGitHub(session: Session, settings: Settings | undefined, show: Show): Promise<void> {
  const { installed, root } = session;
  const files = await attempt(async () => {
    if (!installed) return failed("Dev-Genius is not installed in this checkout.", "Run dg init.");
    await refuseOpenConflicts(session);
    return checkFiles(root, installed, settings);
  });
  show("workflows", files);
  const github = await reachGitHub(session);
  if (github instanceof Problem) {
    show("GitHub", session.origin?.token ? findingOf(github) : notChecked(github.message, github.fix));
    for (const name of ["secret", "pull requests", "required checks"]) show(name, notChecked("It needs GitHub."));
    return;
  }
  const ask = (check: (github: GitHubRepository) => Promise<Finding>): Promise<Finding> =>
    attempt(() => check(github), BY_HAND);
  if (installed) show("workflows", await ask((github) => checkDeployed(github, installed)));
  show("secret", await ask((github) => checkSecret(github, root, settings)));
  show("pull requests", await ask(checkPullPermission));
  show("required checks", await ask((github) => checkRequired(github, installed?.app)));
}

export async function doctor(session: Session): Promise<number> {
  const states: Finding["state"][] = [];
  const show: Show = (name, ...findings) => {
    session.signal.throwIfAborted();
    states.push(...findings.map(({ state }) => state));
    session.terminal.print(...findings.flatMap((finding) => findingLines(name, finding)));
  };
  const settings = await settingsOnDisk(session).catch(asProblem);
  const onGitHub: Parameters<Show>[] = [];
  await examineGitHub(session, settings instanceof Problem ? undefined : settings, (...found) => onGitHub.push(found));
  const hasSecret = onGitHub.some(([name, finding]) => name === "secret" && finding?.state === "ok");
  if (settings instanceof Problem) {
    show("settings", findingOf(settings));
    for (const name of ["additions", "key", "models", "sandbox", "toolchains", "tests"])
      show(name, notChecked("It needs the settings."));
  } else {
    show("settings", ok("They are valid."));
    const valid = ok("No pack, plugin, template or MCP setting would be refused.");
    show("additions", await attempt(() => checkTeamFiles(session.user, settings).then(() => valid)));
    await examineModels(session, settings, hasSecret, show);
    await examineTests(session, settings, show);
  }
  for (const found of onGitHub) show(...found);
  const count = (state: Finding["state"]): number => states.filter((each) => each === state).length;
  session.terminal.print("", `${count("ok")} ok, ${count("failed")} failed, ${count("not checked")} not checked.`);
  return count("failed") > 0 ? EXIT.needsYou : EXIT.done;
}
