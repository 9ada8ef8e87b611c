import { posix } from "node:path";
import { type Step, unquote } from "../../script.ts";
import type { View } from "../../view.ts";
import type { Ecosystem } from "../ecosystem.ts";

const TEST_TASK = /TestTask\b|^\s*task\s*\(?\s*(:test\b|test:|["']test["'])/m;
const OTHER_TOOLS = /^require\s*\(?["'](?!rake\/|rake["']|bundler|minitest|rubygems|rdoc|fileutils|rbconfig|\.)/m;
const DEFAULT_TASK =
  /^task\s*\(?\s*(?::default\s*=>|default:|["']default["']\s*=>)\s*(?:%[iw])?([[(][^\])]*[\])]|\S+)\)?\s*$/gm;

export const rakefileIn = ({ texts }: View, dir: string): string => texts.get(posix.join(dir, "Rakefile")) ?? "";

export const buildsExtension = (rakefile: string): boolean => /\bExtensionTask\b/.test(rakefile);

/** A Rakefile that loads a linter cannot run the tests on a machine without it. */
export function runsTestsAlone(rakefile: string): boolean {
  return TEST_TASK.test(rakefile) && (buildsExtension(rakefile) || !OTHER_TOOLS.test(rakefile));
}

const TASK_BLOCK = /^(?: *desc .*\n)?( *)task[ (]+[:"']?(\w+).* do\b.*\n(?:\1 .*\n|\n)*\1end$/gm;

/** A Rakefile less the tasks that are not about tests, and that nothing else in it names. */
export function withoutOtherTasks(rakefile: string): string {
  const isOther = (block: string, name: string): boolean =>
    !/test|spec\b|specs|default|\bci\b/i.test(block) && !new RegExp(`\\b${name}\\b`).test(rakefile.replace(block, ""));
  return rakefile.replace(TASK_BLOCK, (block, _, name) => (isOther(block, name) ? "" : block)).replace(/\n+/g, "\n");
}

/** Plain `rake` often lints too, and each of its tasks is judged apart. */
export function follow({ words }: Step, view: View, dir: string): ReturnType<NonNullable<Ecosystem["follow"]>> {
  const own = words.at(-1) === "default" ? words.slice(0, -1) : words;
  if (!/(^|\/)rake$/.test(unquote(own.at(-1) ?? ""))) return null;
  const tasks = [...rakefileIn(view, dir).matchAll(DEFAULT_TASK)].flatMap(
    ([, list = ""]) => list.match(/\w[\w:-]*/g) ?? [],
  );
  // Only tasks with these names are known to work in a process of their own.
  const isLinter = (task: string): boolean => /^(rubocop|standard|lint|reek|steep|yard)/.test(task);
  const groups = [tasks.filter((task) => !isLinter(task)), ...tasks.filter(isLinter).map((task) => [task])];
  if (groups.length === 1) return null;
  const texts = groups.filter((group) => group.length > 0).map((group) => [...own, ...group].join(" "));
  return { prefix: [], calls: [{ name: "rake", dir, texts }] };
}
