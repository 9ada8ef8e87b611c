import { Problem } from "../../domain/errors/problem.ts";
import { connectGitHub } from "../../github/client.ts";
import { type FileChange, readOwn, readRecord } from "../../install/disk.ts";
import { type GitHubRepository, openGitHub } from "../../install/github/repository.ts";
import type { Place } from "../../install/plan.ts";
import { ACTION_FOLDER } from "../../install/record.ts";
import type { TestSetup } from "../../install/try-tests.ts";
import { loadSettings } from "../../settings/parse.ts";
import type { Settings } from "../../settings/schema.ts";
import { count } from "../../text/wording.ts";
import type { Secrets } from "../../workspace/secrets.ts";
import { EXIT } from "../exit.ts";
import { interruptibly } from "../interruptibly.ts";
import { findOrigin, type Origin } from "../origin.ts";
import type { Terminal } from "../terminal.ts";
import { UserRepository } from "../user-repository.ts";

/** What init, uninstall and doctor start from. */
export interface Session extends Place, Pick<TestSetup, "from"> {
  user: UserRepository;
  origin: Origin | null;
  terminal: Terminal;
  secrets: Secrets;
  scratch: string;
  signal: AbortSignal;
}

export interface Consent {
  yes?: boolean;
  dryRun?: boolean;
}

export async function withSession(
  terminal: Terminal,
  secrets: Secrets,
  work: (session: Session) => Promise<number>,
): Promise<number> {
  const user = await UserRepository.find(process.cwd());
  const interruption = new Problem("usage", "Interrupted.", "Run it again to carry on.");
  return interruptibly(async (scratch, signal) => {
    const repository = await user.privateView(scratch);
    const head = await user.git("rev-parse", "HEAD", "HEAD^{tree}", "--");
    const [sha, tree] = head.ok ? head.out.split("\n") : [];
    await user.complete("HEAD");
    return work({
      user,
      terminal,
      secrets,
      scratch,
      repository,
      root: user.root,
      signal,
      tree: tree ?? (await repository.edit(null, [])),
      from: sha ? { sha } : undefined,
      installed: await readRecord(user.root),
      origin: await findOrigin(user),
    });
  }, interruption);
}

/** As they stand in the checkout, so that an edit can be tried before it is committed. */
export async function settingsOnDisk({ root }: Session): Promise<Settings> {
  return loadSettings((path) => readOwn(root, path));
}

export function testSetupFor(session: Session, settings: Settings): TestSetup {
  const { repository, from, scratch, signal, terminal } = session;
  return {
    repository,
    from,
    scratch,
    signal,
    settings,
    hostEnv: process.env,
    registryToken: process.env.DEV_GENIUS_REGISTRY_TOKEN || undefined,
    onProgress: (text) => terminal.warn(`… ${text}`),
  };
}

/** The repository on GitHub, or why it cannot be had. */
export async function reachGitHub({ origin }: Session): Promise<GitHubRepository | Problem> {
  if (!origin) return new Problem("usage", "There is no GitHub remote named origin.", "Add one.");
  const { token, tokenName } = origin;
  if (!token) {
    const example = `export ${tokenName}=$(gh auth token${origin.isEnterpriseServer ? " --hostname HOST" : ""})`;
    return new Problem("usage", `${tokenName} is not set.`, `Set it to an admin's token, for example: ${example}`);
  }
  return openGitHub(connectGitHub({ ...origin, token }), tokenName).catch((error) =>
    error instanceof Problem ? error : Promise.reject(error),
  );
}

export async function agrees({ terminal, signal }: Session, { yes }: Consent, question: string): Promise<boolean> {
  signal.throwIfAborted();
  return yes || /^y(es)?$/i.test(await terminal.ask(`${question} [y/n] `));
}

/** Prints the plan, and returns the exit code if it is not to be carried out. */
export async function confirmPlan(
  session: Session,
  consent: Consent,
  plan: string[],
  asks = true,
): Promise<number | undefined> {
  const { terminal } = session;
  terminal.print("Plan:", ...plan, "");
  if (consent.dryRun) {
    terminal.print("This was a dry run: nothing was changed.");
    return EXIT.done;
  }
  if (!consent.yes && !terminal.interactive)
    throw new Problem("usage", "There is no terminal to ask in, so nothing was changed.", "Add --yes to go ahead.");
  if (!asks || (await agrees(session, consent, "Go ahead?"))) return undefined;
  terminal.print("Nothing was changed.");
  return EXIT.needsYou;
}

/** The action's many files are one line, unless a person has a hand in one. */
export function changeLines(changes: FileChange[]): string[] {
  const folded = changes.filter(({ path, note }) => path.startsWith(ACTION_FOLDER) && !note);
  const verbs = new Set(folded.map(({ verb }) => verb));
  const folder = {
    path: `${ACTION_FOLDER}/`,
    verb: verbs.size === 1 ? `${folded[0]?.verb}` : "update",
    note: count(folded.length, "generated file"),
  };
  return [...changes.filter((change) => !folded.includes(change)), ...(folded.length > 0 ? [folder] : [])].map(
    ({ verb, path, note }) => planLine(verb, `${path}${note ? ` (${note})` : ""}`),
  );
}

export const planLine = (verb: string, what: string): string => `  ${verb.padEnd(9)}${what}`;
