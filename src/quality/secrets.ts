import type { Settings } from "../settings/schema.ts";
import { count } from "../text/wording.ts";
import { readBlobs } from "../workspace/git/blobs.ts";
import type { Change, Repository } from "../workspace/git/repository.ts";
import { Secrets } from "../workspace/secrets.ts";
import { type Checked, type Fault, ran } from "./result.ts";

/** The rules' patterns get a piece at a time, so a file's size costs no more than linear time. */
const PIECE_CHARS = 1_000_000;
/** Longer than any key, so each one is whole in some piece. */
const OVERLAP_CHARS = 20_000;

interface Match {
  rule: string;
  line: number;
  /** It quotes the secret. */
  message: string;
  values: string[];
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
    const matches: Match[] = [];
    for (let start = 0, linesBefore = 0; start < content.length; start += PIECE_CHARS) {
      // With what comes before it, since a pattern looks at the character in front of a key.
      const lead = Math.min(start, OVERLAP_CHARS);
      const piece = content.slice(start - lead, start + PIECE_CHARS + OVERLAP_CHARS);
      const { messages } = await lintSource({
        source: { content: piece, filePath, ext, contentType: "text" },
        options: { config },
      });
      for (const { messageId, loc, message, range, data } of messages) {
        if (range[0] < lead || range[0] >= lead + PIECE_CHARS) continue;
        // The rules name what they matched in capitals, and what describes it in lower case.
        const values = Object.entries(data ?? {}).flatMap(([name, value]) =>
          /^[A-Z_]+$/.test(name) ? `${value}` : [],
        );
        matches.push({ rule: messageId, line: linesBefore + loc.start.line, message, values });
      }
      linesBefore += content.slice(start - lead, start + PIECE_CHARS - OVERLAP_CHARS).split("\n").length - 1;
    }
    return matches;
  };
}

/** A test's id is text of the repository's own, and later runs are compared with it. */
const TEST_ID_FIELDS = ["failing", "alreadyFailing", "failToPass", "flaky", "tests", "test", "id"];

function mapWords(value: unknown, change: (text: string) => string, field = ""): unknown {
  if (typeof value === "string") return TEST_ID_FIELDS.includes(field) && /^\S+ > /.test(value) ? value : change(value);
  if (Array.isArray(value)) return value.map((item) => mapWords(item, change, field));
  // A recipe is run again as it is logged. Its passwords are those of CI's throwaway servers, and in the repository already.
  if (value?.constructor !== Object || field === "recipe") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapWords(item, change, key)]));
}

/** JSON data with whatever has the form of a secret masked, unless the check is skipped. Only a match reads the settings. */
export async function maskSecrets<T>(data: T, settings?: () => Settings | Promise<Settings | undefined>): Promise<T> {
  const texts: string[] = [];
  mapWords(data, (text) => `${texts.push(text)}`);
  const matches = texts.length > 0 ? await (await openScanner())("text", texts.join("\n")) : [];
  if (matches.length === 0 || (await settings?.())?.quality.skip.includes("secrets")) return data;
  const secrets = new Secrets(matches.flatMap(({ values }) => values));
  return mapWords(data, (text) => secrets.redact(text)) as T;
}

/** Secrets that the changed files hold now and did not hold before. No part of one is in any text that comes back. */
export async function checkSecrets(repository: Repository, changes: Change[]): Promise<Checked> {
  const scan = await openScanner();
  const matchesIn = async (side: "before" | "after"): Promise<(Match & { path: string })[]> => {
    const entries = changes.map((change) => change[side]);
    const textOf = await readBlobs(repository, entries);
    const found = [];
    for (const { path, [side]: entry } of changes)
      found.push((await scan(path, textOf(entry) ?? "")).map((match) => ({ ...match, path })));
    return found.flat();
  };

  const matches = await matchesIn("after");
  const known = new Set(matches.length > 0 ? (await matchesIn("before")).map(({ message }) => message) : []);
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
  const summary = `${faults.length || "None"} found in ${count(changes.length, "changed file")}.`;
  return ran("secrets", summary, faults, { value: faults.length, limit: 0 });
}
