import manifest from "../../../package.json" with { type: "json" };
import { Problem } from "../../domain/errors/problem.ts";
import { statusOf } from "../../github/client.ts";
import { type FileChange, writeChanges } from "../../install/disk.ts";
import { attempt, type Finding, reasonOf } from "../../install/finding.ts";
import {
  type GitHubChange,
  type Planned,
  planLabels,
  planReadOnlyTokens,
  planRuleset,
} from "../../install/github/changes.ts";
import {
  addKey,
  allowPulls,
  checkPullPermission,
  checkSecret,
  FREE_PLAN,
  type GitHubRepository,
} from "../../install/github/repository.ts";
import { planInstall } from "../../install/plan.ts";
import { ACTION_FOLDER, type Choices } from "../../install/record.ts";
import { detectStack, type Stack } from "../../install/stack.ts";
import { wantedFiles } from "../../install/templates.ts";
import { openTestShell, tryTests } from "../../install/try-tests.ts";
import { keySecrets } from "../../install/workflows.ts";
import { stopLines } from "../../report/terminal/lines.ts";
import type { Settings } from "../../settings/schema.ts";
import { EXIT } from "../exit.ts";
import { beforeScheduleGoes } from "./live-runs.ts";
import { answerOpenPulls } from "./open-pulls.ts";
import {
  agrees,
  type Consent,
  changeLines,
  confirmPlan,
  planLine,
  reachGitHub,
  type Session,
  settingsOnDisk,
  testSetupFor,
} from "./session.ts";

export interface InitOptions extends Consent {
  action?: string | false;
  app?: boolean;
  tests: boolean;
}

interface Plan {
  choices: Choices;
  stack: Stack;
  settings: Settings;
  changes: FileChange[];
  github: GitHubRepository | Problem;
  planned: Planned[];
  scheduleToDo?: string;
}

async function makePlan(session: Session, options: InitOptions): Promise<Plan> {
  const { installed, origin } = session;
  const choices = { action: (options.action ?? installed?.action) || undefined, app: options.app ?? !!installed?.app };
  const settings = await settingsOnDisk(session);
  const stack = await detectStack(session.repository, session.tree);
  const verifies = settings.otherPullRequests === "verify";
  const github = await reachGitHub(session);
  const scheduleToDo = choices.app ? await beforeScheduleGoes(session, github) : undefined;
  const keepsSchedule = scheduleToDo !== undefined;
  const site = { ...choices, stack, verifies, keepsSchedule, isEnterpriseServer: origin?.isEnterpriseServer ?? false };
  // Every chunk of the built dg lies in one folder.
  const wanted = await wantedFiles(import.meta.dirname, site);
  const changes = await planInstall(session, wanted, { version: manifest.version, ...choices });
  const settled = changes.some(isWrite) ? null : installed;
  const planned =
    github instanceof Problem
      ? []
      : [
          await planLabels(github),
          choices.app ? {} : await planReadOnlyTokens(github, !options.yes && session.terminal.interactive),
          await planRuleset(github, settled, () => answerOpenPulls(session, github)),
        ];
  return { choices, stack, settings, changes, github, planned, scheduleToDo };
}

const isWrite = ({ text }: FileChange): boolean => text !== undefined;

/** Runs the tests on the last commit with the planned files added, since a linter in the test script sees those too. */
async function proveTests(session: Session, { settings, changes }: Plan): Promise<Finding> {
  const setup = testSetupFor(session, settings);
  const { shell } = await openTestShell(setup);
  const edits = changes.flatMap(({ path, text }) =>
    text === undefined ? [] : [[path, text] as [string, typeof text]],
  );
  const finding = await tryTests(setup, shell, await session.repository.edit(session.tree, edits));
  if (finding.state === "ok" || !/\.github\/\S*dev-genius/.test(`${finding.detail}`)) return finding;
  const fix =
    "It objects to Dev-Genius's own files. Format them as it wants (an upgrade keeps that), then run dg doctor.";
  return { ...finding, fix };
}

/** Returns what is left to do, if it was not done. */
async function take(
  session: Session,
  options: InitOptions,
  { what, apply }: GitHubChange,
): Promise<Planned & { refused?: true }> {
  if (!(await agrees(session, options, `Create ${what}?`))) return {};
  try {
    session.terminal.print(await apply());
    return {};
  } catch (error) {
    if (statusOf(error) === undefined) throw error;
    const toDo = `Create ${what}: run dg init with a token that may. GitHub answered: ${reasonOf(error)}.`;
    return { toDo, refused: true };
  }
}

async function leftToDo(
  { origin, user, root }: Session,
  { changes, github, choices, settings, scheduleToDo }: Plan,
): Promise<string[]> {
  const url = origin?.url ?? "https://github.com/OWNER/REPO";
  const paths = changes.filter(({ text, verb }) => text && verb !== "conflict").map(({ path }) => path);
  const ignored = paths.length > 0 ? (await user.git("check-ignore", "--", ...paths)).out : "";
  const add = ignored
    ? `git add --force ${ACTION_FOLDER} .github/dev-genius.y*ml .github/workflows/dev-genius*.yml`
    : "git add .github";
  const branch = github instanceof Problem ? "the default branch" : github.defaultBranch;
  const conflicts = changes.filter(({ verb }) => verb === "conflict");
  const steps = [
    ...conflicts.map(({ path }) => `Settle the marked lines in ${path}, and move it over the file of that name.`),
    changes.some(isWrite) && `Commit the files (${add}) and bring them to ${branch}.`,
    choices.app && changes.some(isWrite) && "Install your GitHub App on the repository, and keep dg serve running.",
    scheduleToDo,
  ];
  async function unlessDone(step: string, check: (github: GitHubRepository) => Promise<Finding>): Promise<void> {
    const state = github instanceof Problem ? "not checked" : (await attempt(() => check(github))).state;
    if (state !== "ok") steps.push(state === "failed" ? step : `${step} (unless that is done)`);
  }
  if ((await keySecrets(root)).length > 0)
    await unlessDone(addKey(url, settings), (github) => checkSecret(github, root, settings));
  await unlessDone(allowPulls(url), checkPullPermission);
  if (github instanceof Problem)
    steps.push(`Then run dg init again, to create the labels and require the gates. ${github.message} ${github.fix}`);
  return steps.filter((step) => typeof step === "string");
}

function notes({ origin, installed }: Session, { choices, github, planned }: Plan): string[] {
  const known = planned.flatMap(({ note }) => note ?? []);
  const isFirst = !installed;
  return [
    ...known,
    isFirst && known.length === 0 && (github instanceof Problem || github.isPrivate) && `${FREE_PLAN}.`,
    isFirst &&
      "Outside CI and preview services may build dg/work/* branches, which hold code that nobody has read yet. Exclude them there.",
    isFirst &&
      origin?.isEnterpriseServer &&
      "Enterprise Server has no hosted runners: label yours ubuntu-24.04, or edit runs-on in the workflows.",
    choices.action !== installed?.action &&
      choices.action &&
      !/@[\da-f]{40}$/.test(choices.action) &&
      `${choices.action} can be moved to other code. Give a commit's SHA to pin it.`,
  ].filter((note) => typeof note === "string");
}

export async function init(session: Session, options: InitOptions): Promise<number> {
  const { terminal, origin } = session;
  const plan = await makePlan(session, options);
  const { stack, changes, planned } = plan;
  const onGitHub = planned.flatMap(({ change }) => change ?? []);
  const writes = changes.some(isWrite);
  const hasTests = stack.hasTests || plan.settings.commands.test !== undefined;
  const runsTests = writes && hasTests && options.tests;

  const where = origin ? `${origin.url}${origin.isEnterpriseServer ? " (Enterprise Server)" : ""}` : session.root;
  terminal.print(
    `Dev-Genius ${manifest.version} for ${where}`,
    `Stack: ${stack.name || "none found in the last commit"}`,
    "",
  );
  if (writes || onGitHub.length > 0) {
    const lines = [
      ...(runsTests ? [planLine("run", "the tests, in a fresh checkout of the last commit")] : []),
      ...changeLines(changes),
      ...onGitHub.flatMap(({ what, consequence }) => [
        planLine("create", what),
        ...(consequence ? [planLine("", consequence)] : []),
      ]),
    ];
    // Each change on GitHub has a question of its own.
    const stopped = await confirmPlan(session, options, lines, writes);
    if (stopped !== undefined) return stopped;
  } else terminal.print("The files are up to date.");

  const tests = runsTests ? await proveTests(session, plan) : null;
  if (tests?.state === "ok") terminal.print(tests.text);
  else if (tests) terminal.print(...stopLines({ ...tests, cause: "tests", message: tests.text }));
  await writeChanges(session.root, changes);
  if (writes) terminal.print("Wrote the files.");
  const taken = [];
  for (const change of onGitHub) taken.push(await take(session, options, change));

  const unproven = tests !== null && tests.state !== "ok";
  const toDo = [
    ...(unproven ? ["Make the tests run, as said above: no run can start until they do."] : []),
    ...(await leftToDo(session, plan)),
    ...[...planned, ...taken].flatMap(({ toDo }) => toDo ?? []),
  ];
  const start =
    hasTests || stack.hasStarter
      ? `comment /dg plan on an issue${hasTests ? "" : ". There are no tests yet, so its first task will set them up"}`
      : "comment /dg build on an issue that describes a new project. /dg plan needs tests, and none were found";
  terminal.print(
    ...(toDo.length > 0 ? ["", "Left to do:", ...toDo.map((step, index) => `  ${index + 1}. ${step}`)] : []),
    "",
    toDo.length > 0 ? `Check it all with dg doctor. To start, ${start}.` : `To start, ${start}.`,
    ...notes(session, plan).flatMap((note, index) => [...(index ? [] : ["", "Good to know:"]), `  - ${note}`]),
  );
  const needsYou = unproven || changes.some(({ verb }) => verb === "conflict") || taken.some(({ refused }) => refused);
  return needsYou ? EXIT.needsYou : EXIT.done;
}
