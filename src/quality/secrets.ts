import { readBlobs } from "../proof/blobs.ts";
import { count } from "../report/summary.ts";
import type { Change, Repository } from "../workspace/repository.ts";
import { type Checked, type Fault, notRun, ran, some } from "./result.ts";

const MAX_CHARS = 5_000_000;

interface Match {
  rule: string;
  line: number;
  /** It quotes the secret. */
  message: string;
}

async function openScanner(): Promise<(path: string, text: string) => Promise<Match[]>> {
  const [{ lintSource }, { secretLintProfiler }, preset] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/profiler"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  // It keeps every mark and searches them all at each new one, which is quadratic in the number of files.
  secretLintProfiler.mark = () => {};
  // The one rule that is no scanner obeys `secretlint-disable`, by which a change could excuse itself.
  const rules = preset.rules.filter(({ meta }) => !meta.id.endsWith("filter-comments"));
  const config = { rules: rules.map((rule) => ({ id: rule.meta.id, rule })) };
  return async (filePath, text) => {
    // Without its NULs, ASCII that was saved as UTF-16 can be read.
    const content = text.replaceAll("\0", "");
    // Told of a `.p12`, a rule would open that path on the host.
    const ext = filePath.endsWith(".json") ? ".json" : "";
    const { messages } = await lintSource({
      source: { content, filePath, ext, contentType: "text" },
      options: { config },
    });
    return messages.map(({ messageId, loc, message }) => ({ rule: messageId, line: loc.start.line, message }));
  };
}

/** Secrets that the changed files hold now and did not hold before. No part of one is in any text that comes back. */
export async function checkSecrets(repository: Repository, changes: Change[]): Promise<Checked> {
  const scan = await openScanner();
  const read = async (side: "before" | "after"): Promise<[path: string, text: string][]> => {
    const blobs = await readBlobs(
      repository,
      changes.map((change) => change[side]),
    );
    return changes.map((change) => [change.path, blobs.get(`${change[side]?.sha}`) ?? ""]);
  };
  const matchesIn = async (files: [string, string][]): Promise<(Match & { path: string })[]> => {
    const found = [];
    for (const [path, text] of files)
      if (text && text.length <= MAX_CHARS) found.push((await scan(path, text)).map((match) => ({ ...match, path })));
    return found.flat();
  };

  const files = await read("after");
  const matches = await matchesIn(files);
  const known = new Set(
    matches.length > 0 ? (await matchesIn(await read("before"))).map(({ message }) => message) : [],
  );
  const faults = matches
    .filter(({ message }) => !known.has(message))
    .map(
      ({ rule, path, line, message }): Fault => ({
        text: `${path}:${line} holds what looks like a secret (${rule}).\nRead it from the environment, or in a test use a value that has no real key's form. Do not quote it. If it is no secret and must stay, submit the work as it is for a maintainer to judge.`,
        identity: [path, message],
        files: [path],
        places: [{ file: path, line, message: `This looks like a secret (${rule}).` }],
      }),
    );
  const large = files.filter(([, text]) => text.length > MAX_CHARS && !text.includes("\0")).map(([path]) => path);
  if (faults.length === 0 && large.length > 0)
    return notRun("secrets", `Too large to scan: ${some(large)}. The other files hold none.`);
  const summary = `${faults.length || "None"} found in ${count(changes.length, "changed file")}.`;
  return ran("secrets", summary, faults, { value: faults.length, limit: 0 });
}
