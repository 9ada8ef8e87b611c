import type { HistoryCustoms, SubjectStyle } from "../../domain/outputs/history.ts";
import type { ConventionSettings } from "../../settings/conventions.ts";
import { readFiles } from "../../workspace/git/blobs.ts";
import { type PastCommit, recentChanges, recentCommits } from "../../workspace/git/log.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { obstacleIn } from "../changelog/entry.ts";
import {
  changelogFiles,
  fragmentsIn,
  isUnused,
  keptByHand,
  namedChangelog,
  tellsOfChangelog,
} from "../changelog/find.ts";
import { Documents, type Fields } from "../documents.ts";
import { COMMITLINT_FILE, type Commitlint, commitlintIn, commitlintSignsOff, styleOfCommitlint } from "./commitlint.ts";
import { CONTRIBUTING, guideAsking } from "./contributing.ts";
import { historySquashes, styleOfHistory } from "./history.ts";
import { DCO_FILE, signOffSource } from "./sign-off.ts";
import { SEMANTIC_FILE, styleOfTitleCheck, WORKFLOW } from "./title-check.ts";

const TELLING = [COMMITLINT_FILE, WORKFLOW, SEMANTIC_FILE, DCO_FILE, CONTRIBUTING, /^package\.json$/];
const CONVENTIONAL = {
  prefix: "type",
  types: [],
  scopes: [],
  scope: "optional",
  letters: "lower",
} satisfies Partial<SubjectStyle>;

/** Runs the repository's commitlint, and gives the rules that its settings come to, or why it could not. */
export type ResolveRules = (path: string) => Promise<Fields | string>;

/** How the repository keeps its history, at `base`. As much of that history is read as is here. */
export async function readCustoms(
  repository: Repository,
  base: string,
  settings: ConventionSettings,
  resolveRules?: ResolveRules,
): Promise<HistoryCustoms> {
  const files = await repository.files(base);
  const wanted = (path: string): boolean => TELLING.some((name) => name.test(path)) || tellsOfChangelog(path, files);
  const documents = new Documents([...files.keys()], await readFiles(repository, files, wanted));
  const commits = await recentCommits(repository, base);

  let commitlint = settings.subjects === "plain" ? undefined : commitlintIn(documents);
  const isInstalled = /"(@commitlint\/cli|commitlint)"\s*:\s*"/.test(documents.text("package.json"));
  const resolved = commitlint && isInstalled ? await resolveRules?.(commitlint.path) : undefined;
  if (commitlint && typeof resolved === "string") documents.note(commitlint.path, resolved);
  if (commitlint && typeof resolved === "object")
    commitlint = { ...commitlint, rules: { ...commitlint.rules, ...resolved } };

  const asked = commitlint && commitlintSignsOff(commitlint) ? commitlint.path : signOffSource(documents, commits);
  const source = settings.signOff === undefined ? asked : settings.signOff && "settings";
  const usual = async (): Promise<HistoryCustoms["changelog"]> => {
    const fragments = fragmentsIn(documents);
    const candidates = fragments ? [] : changelogFiles(documents);
    if (!fragments && candidates.length === 0) return undefined;
    // A partial clone may lack the trees of old commits.
    const changes = await recentChanges(repository, base).catch(() => []);
    if (!fragments) return keptByHand(candidates, changes);
    return isUnused(fragments, changes) ? undefined : fragments;
  };
  const { changelog: named } = settings;
  const changelog = named ? (named === "none" ? undefined : namedChangelog(documents, named)) : await usual();
  const existing = changelog?.form === "file" ? await repository.bytes(base, changelog.path) : null;
  const obstacle = changelog && obstacleIn(changelog, existing);
  if (obstacle) documents.note(changelog.path, obstacle);
  return {
    subjects: styleOf(documents, commits, commitlint, settings.subjects),
    commitlint: typeof resolved === "object" ? commitlint?.path : undefined,
    signOff: source
      ? { source, by: (await repository.git(["var", "GIT_AUTHOR_IDENT"])).replace(/>[^>]*$/, ">") }
      : undefined,
    squashes: historySquashes(commits) || undefined,
    changelog,
    unread: documents.unread,
  };
}

/** A guide that asks for Conventional Commits, or a file that names a tool which releases nothing without them. */
function askingForTypes(documents: Documents): string | undefined {
  const files = [...documents.find(/^package\.json$/), ...documents.find(WORKFLOW)];
  return (
    guideAsking(documents, (sentence) => /conventional[ -]?commits?\b/i.test(sentence)) ??
    files.find((path) => /semantic-release|release-please/.test(documents.text(path)))
  );
}

/** What the checks demand, over what history shows of all that they leave open. */
export function styleOf(
  documents: Documents,
  commits: PastCommit[],
  commitlint?: Commitlint,
  setting?: ConventionSettings["subjects"],
): SubjectStyle | undefined {
  if (setting === "plain") return { ...CONVENTIONAL, source: "settings", prefix: "none", letters: undefined };
  const habit = styleOfHistory(commits);
  const [linted, checked] = [commitlint && styleOfCommitlint(commitlint), styleOfTitleCheck(documents)];
  if (!linted && !checked && !setting) {
    // A steady habit says more than a guide or a tool, either of which may be out of use.
    const source = habit ? undefined : askingForTypes(documents);
    return source ? { ...CONVENTIONAL, source } : habit;
  }
  const typed = habit?.prefix === "type" && !habit.brackets && { ...habit, fullStop: undefined };
  const style = { ...CONVENTIONAL, ...typed, source: "settings", ...checked, ...linted };
  // A habit of giving scopes cannot be kept from a list in which none may fit.
  const isDemanded = [checked?.scope, linted?.scope].some(Boolean);
  const scope = style.onlyTheseScopes && !isDemanded ? "optional" : style.scope;
  return { ...style, scope, types: checked?.types && !linted?.types?.length ? checked.types : (linted?.types ?? []) };
}
