import { join, posix } from "node:path";
import { readUntrusted } from "../files.ts";
import type { Runner } from "./runner.ts";
import { readReports } from "./shared/junit-xml.ts";

export const maven: Runner = {
  name: "Maven",
  // Otherwise a failure in one module keeps those that depend on it from running.
  lenient: true,

  find: (words) => words.findIndex((word) => /(^|\/)mvnw?$/.test(word)),

  command(words, { files, exact }) {
    const classes =
      files && exact ? files.map((file) => posix.parse(file).name).filter((name) => /^\w+$/.test(name)) : [];
    const only =
      classes.length > 0
        ? [`-Dtest=${classes}`, "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"]
        : [];
    return [...words, "-B", "-Dmaven.test.failure.ignore=true", ...only, '>"$DG_REPORT" 2>&1'];
  },

  async read(output) {
    const { report, root, tracked, exitCode } = output;
    if (exitCode === 0) return (await readReports(output)) ?? [];
    const errors =
      ((await readUntrusted(report)) ?? "")
        .match(/^.{0,12}ERROR.*/gm)
        ?.join("\n")
        .slice(0, 1500) ?? "";
    if (!/COMPILATION ERROR|Compilation failure/.test(errors)) return { trouble: `Maven failed: ${errors}` };
    const tests = tracked.filter((path) => /(^|\/)src\/test\/.*\.(java|kt)$/.test(path));
    return tests.map((path) => ({ file: join(root, path), errors: [errors], tests: [] }));
  },

  settings: () => ["**/.mvn/**", "**/mvnw", "**/junit-platform.properties"],
};
