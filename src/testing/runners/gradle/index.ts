import { posix } from "node:path";
import { quote } from "../../script.ts";
import type { Runner } from "../runner.ts";
import { MOST_FILES } from "../shared/flags.ts";
import { readReports } from "../shared/junit-xml.ts";
import { linesLike, logged, logOf, noneLoaded } from "../shared/unbuilt.ts";
import init from "./init.gradle?raw";

const TESTING_TASK = /(^|:)(test\w*(?<!Classes)|\w+Tests?|check|build)$/;
const TEST_SOURCE = /(^|\/)src\/(test|\w+Test)\/.*\.(java|kt|groovy|scala)$/;
const ASSERTION =
  /^\S*(Assert\w*|ComparisonFailure|MultipleFailures|ConditionNotSatisfied|Spock|Verification|Wanted)\w*/;

export const gradle: Runner = {
  name: "Gradle",
  assets: { "dg-init.gradle": init },
  // Otherwise a failure in one project keeps the tests of others from running.
  lenient: true,

  find(words) {
    const at = words.findIndex((word) => /(^|\/)gradlew?$/.test(word));
    const isLeftOut = (index: number): boolean => /^(-x|--exclude-task)$/.test(`${words[index - 1]}`);
    if (at < 0 || words.some((word, index) => word === "test" && isLeftOut(index))) return -1;
    if (!words.some((word, index) => index > at && TESTING_TASK.test(word) && !isLeftOut(index))) return -1;
    return /^(ba)?sh$/.test(`${words[at - 1]}`) ? at - 1 : at;
  },

  command(words, { assets, files, exact }) {
    const classes = files && exact && files.length <= MOST_FILES ? files.map((file) => posix.parse(file).name) : [];
    const only = classes.every((name) => /^\w+$/.test(name)) ? classes : [];
    return logged([
      ...["env", `DG_CLASSES=${only}`, ...words.filter((word) => !/^--(scan|daemon|fail-fast)$/.test(word))],
      // A daemon would outlive the run, and a cached configuration would keep the last run's report folder.
      ...["--continue", "--no-daemon", "--console=plain", "-Dorg.gradle.configuration-cache=false"],
      ...["--init-script", quote(`${assets}/dg-init.gradle`)],
    ]);
  },

  async read(output) {
    const log = await logOf(output);
    if (output.exitCode !== 0 && /Execution failed for task '[^']*:compile\w*'/.test(log))
      return noneLoaded(
        output,
        (path) => TEST_SOURCE.test(path),
        linesLike(log, /: error: |^e: |^\S+\.groovy: \d+/) || log.slice(-1500),
      );
    if (output.exitCode !== 0)
      return {
        trouble: `Gradle failed: ${(/What went wrong:\n(.*?)\n\* Try/s.exec(log)?.[1] ?? log.slice(-500)).trim().slice(0, 1500)}`,
      };
    const report = (await readReports(output, `${output.report}.d`)) ?? [];
    // Gradle writes every exception as a failure.
    for (const test of Array.isArray(report) ? report.flatMap(({ tests }) => tests) : [])
      if (test.status === "failed") test.crashed = !ASSERTION.test(`${test.message}`);
    return report;
  },

  settings: () => ["**/gradlew", "**/gradle/wrapper/**", "**/junit-platform.properties"],
};
