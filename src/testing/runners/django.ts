import { posix } from "node:path";
import { readUntrusted } from "../files.ts";
import { parseJson, Report } from "../report.ts";
import { unquote } from "../script.ts";
import type { View } from "../view.ts";
import { pathsUnder } from "../view.ts";
import { readAny } from "./exit-code.ts";
import type { Runner } from "./runner.ts";
import { executed, TAKEN_NAMES, withAssets } from "./shared/python.ts";
import { unittest } from "./unittest/index.ts";

const PYTHON = /(^|\/)(python[\d.]*|coverage)$/;
const RUNTESTS = /(^|\/)run_?tests\.py$/;

/** The position of the word that names Django's program, or a script that starts its runner. */
function entryIn(words: string[]): number {
  return words.findIndex((word, index) => {
    const isManager =
      /(^|\/)(manage\.py|django-admin(\.py)?)$/.test(word) || (word === "django" && words[index - 1] === "-m");
    return RUNTESTS.test(word) || (isManager && words[index + 1] === "test");
  });
}

/** Its own way in, unless the project has pytest set up. */
async function djangoCommand(view: View, dir: string, tests: string[]): Promise<string | null> {
  const paths = pathsUnder(view, dir);
  if (
    tests.length === 0 ||
    paths.some(
      (path) => /pytest[-_]django/.test(view.texts.get(path) ?? "") || /(^|\/)(conftest\.py|pytest\.ini)$/.test(path),
    )
  )
    return null;
  const near = (name: RegExp): string[] =>
    paths
      .map((path) => posix.relative(dir, path))
      .filter((path) => name.test(path) && /^(([\w-]+)\/)?[^/]+$/.test(path) && !/^(examples?|demo|docs?)/.test(path))
      .sort((a, b) => a.length - b.length);
  const [[script], [manage]] = [near(RUNTESTS), near(/(^|\/)manage\.py$/)];
  const [text = ""] = script ? (await view.read((path) => path === posix.join(dir, script))).values() : [];
  if (/\bdjango\b/.test(text) && !/\bpytest\b/.test(text)) return `python3 ${script}`;
  if (!manage) return null;
  // It looks for tests below the folder that it is started in.
  return manage === "manage.py" ? "python3 manage.py test" : `cd ${posix.dirname(manage)} && python3 manage.py test`;
}

/** Its runner is unittest's, so the same script reports for both. */
export const django: Runner = {
  name: "Django",
  namesFiles: true,
  kin: "python",
  assets: unittest.assets,
  pulses: true,
  project: { ecosystem: "Python", command: djangoCommand },

  find(words) {
    const at = entryIn(words);
    const interpreter = words.findLastIndex((word, index) => index < at && PYTHON.test(word));
    return interpreter < 0 ? at : interpreter;
  },

  command(words, invocation) {
    const at = entryIn(words);
    const interpreter = at === 0 ? ["python3"] : words.slice(0, at).filter((word) => word !== "-m");
    const entry =
      /\.py$/.test(`${words[at]}`) && !/django-admin/.test(`${words[at]}`)
        ? ["--script", `${words[at]}`]
        : ["--module", "django"];
    return [...withAssets(invocation), ...interpreter, "-m", "dg_unittest", ...entry, ...words.slice(at + 1)];
  },

  // It reports nothing when an application does not load, or a script starts some other runner.
  read: async (output) => parseJson(Report, await readUntrusted(output.report)) ?? readAny(output),

  executed,

  settings: (words) => [...TAKEN_NAMES, ...words.map(unquote).filter((word) => RUNTESTS.test(word))],
};
