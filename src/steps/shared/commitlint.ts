import { refusalsIn } from "../../conventions/commits/commitlint.ts";
import type { ResolveRules } from "../../conventions/commits/customs.ts";
import { dig, fieldsOf } from "../../conventions/documents.ts";
import { quote } from "../../testing/script.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { clean } from "../../text/escape.ts";
import { gist } from "../../text/shorten.ts";

const NEXT = "-- next subject --";

/** Yarn's Plug'n'Play has no node_modules. */
function commitlint(path: string): string {
  const settings = path === "package.json" ? "" : ` --config ${quote(path)}`;
  return `$([ -e node_modules/.bin/commitlint ] && echo node_modules/.bin/commitlint || echo yarn commitlint)${settings}`;
}

/** Its settings may be code, or name presets that are, so only the sandbox can tell what they come to. */
export function rulesFrom(open: () => Promise<Testbed>, base: string): ResolveRules {
  return async (path) => {
    const { output, exitCode } = await (await open()).runCommand(
      base,
      `${commitlint(path)} --print-config json --no-color || ${commitlint(path)} --print-config --no-color`,
    );
    if (exitCode !== 0) return `commitlint failed: ${gist(clean(output), 200)}`;
    try {
      return fieldsOf(dig(JSON.parse(`${/^\{.*\}$/m.exec(output)?.[0]}`), "rules"));
    } catch {
      // An old version takes no format and prints no JSON, and can still check a subject.
      return {};
    }
  };
}

/** For each subject, what the base's commitlint refuses in it. */
export async function lintSubjects(
  testbed: Testbed,
  base: string,
  path: string,
  subjects: string[],
): Promise<string[][]> {
  const lines = subjects.map(
    (subject) => `printf '%s\\n' ${quote(subject)} | ${commitlint(path)} --no-color 2>&1; echo '${NEXT}'`,
  );
  const reports = clean((await testbed.runCommand(base, lines.join("\n"))).output).split(NEXT);
  return subjects.map((_, index) => refusalsIn(reports[index] ?? ""));
}
