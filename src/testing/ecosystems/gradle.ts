import { posix } from "node:path";
import { toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, hasTests, outermost, type View } from "../view.ts";
import type { Ecosystem, Project } from "./ecosystem.ts";
import { withoutRemarks } from "./shared.ts";

const BUILD_FILES: [string, ...string[]] = [
  "build.gradle",
  "build.gradle.kts",
  "settings.gradle",
  "settings.gradle.kts",
];
const WRAPPER = "gradle/wrapper/gradle-wrapper.properties";

/** The blocks of these names, each with all that is nested in it. */
function blocks(script: string, names: string): string {
  const text = script.replace(/^\s*\/\/.*/gm, "");
  const found = [...text.matchAll(new RegExp(`\\b(${names})\\s*\\{`, "g"))].map(({ index }) => {
    let depth = 0;
    for (const brace of text.slice(index).matchAll(/[{}]/g)) {
      depth += brace[0] === "{" ? 1 : -1;
      if (depth === 0) return text.slice(index, index + brace.index + 1);
    }
    return text.slice(index);
  });
  return found.join().replace(/\s+/g, " ");
}

const TEST_BLOCKS = `test|testing|named\\b[^{\\n]*["']test["'][^{\\n]*|withType\\W+Test\\b[^{\\n]*`;

function projectIn(view: View, dir: string): Project {
  const wrapper = view.files.get(posix.join(dir, "gradlew"));
  const hasJar = view.files.has(posix.join(dir, "gradle/wrapper/gradle-wrapper.jar"));
  const program = wrapper && hasJar ? (wrapper.mode === "100755" ? "./gradlew" : "bash gradlew") : "gradle";
  const run = `${program} --no-daemon -q`;
  return {
    dir,
    test: hasTests(view, dir, /\.(java|kt|groovy|scala)$/) ? `${program} test` : null,
    // Gradle fetches what the tests run with only when they run. What it built is of this tree alone.
    setup: () => ({
      install: `${run} testClasses && { ${run} test --continue || true; } && git clean -qfdx -- build .gradle .kotlin '*/build/*' '*/.gradle/*'`,
    }),
  };
}

export const gradle: Ecosystem = {
  name: "Gradle",
  manifests: BUILD_FILES,
  files: [
    {
      name: /[^/]+\.gradle(\.kts)?/,
      kind: "list",
      packages: (text) => blocks(text, "dependencies|plugins|repositories"),
      sources: (text) => blocks(text, "repositories"),
      tests: (text) => blocks(text, TEST_BLOCKS),
      isBuild: true,
    },
    { name: /[^/]+\.versions\.toml/, kind: "list" },
    { name: /[\w-]*gradle\.lockfile/, kind: "lockfile" },
    {
      name: /gradle-wrapper\.properties/,
      isRead: true,
      sources: (text) => withoutRemarks(text).replaceAll("\\:", ":"),
    },
  ],
  version: "java -version",
  // A project that has both builds is tested once.
  projects: (view) =>
    outermost(foldersWith(view, /^(build|settings)\.gradle(\.kts)?$/))
      .filter((dir) => !view.files.has(posix.join(dir, "pom.xml")))
      .map((dir) => projectIn(view, dir)),
  async toolchains(view, dir) {
    const file = BUILD_FILES.map((name) => posix.join(dir, name)).find((path) => view.files.has(path));
    const wrapper = view.texts.get(posix.join(dir, WRAPPER));
    const stated = /(?:JavaLanguageVersion\.of|jvmToolchain)\s*\(\s*(\d+)/.exec(view.texts.get(`${file}`) ?? "")?.[1];
    // Each release of Gradle runs only on the JDKs of its time.
    const [, major = "9", minor = "0"] = /gradle-(\d+)\.(\d+)/.exec(wrapper ?? "") ?? [];
    const release = Number(major) + Number(minor) / 100;
    const range = release >= 9 ? ">=17" : `>=8 <=${release >= 8.05 ? 21 : release >= 7.03 ? 17 : 11}`;
    const version = stated && Number(stated) >= 17 ? stated : range;
    const java = await toolchainOf(view, dir, "java", { file, version });
    return wrapper ? [java] : [java, await toolchainOf(view, dir, "gradle", { file })];
  },
  installs: { own: /^gradlew? (dependencies|--version|--stop)\b/ },
  // Set-up fetches the tools of no other task.
  adapt: (command) =>
    /\bgradlew?\b(?!.*(-x |--exclude-task|publish)).* (build|check|test)( |$)/.test(command)
      ? command
          .replace(/ (clean|jacoco\w+|kover\w+|--refresh-dependencies)(?= |$)/g, "")
          .replace(/ (build|check)(?= |$)/g, " test")
      : command,
  isLitter(path, files) {
    const project = /^(|.*?\/)(build|\.gradle|\.kotlin)\//.exec(path)?.[1];
    return project !== undefined && BUILD_FILES.some((name) => files.has(project + name));
  },
};
