import { posix } from "node:path";
import { quote } from "../script.ts";
import { toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, hasTests, outermost, type View } from "../view.ts";
import { boundsOf, foldersAbove } from "./adding.ts";
import type { Adding, Ecosystem, Project } from "./ecosystem.ts";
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

function programIn({ files }: View, dir: string): string {
  const wrapper = files.get(posix.join(dir, "gradlew"));
  const hasJar = files.has(posix.join(dir, "gradle/wrapper/gradle-wrapper.jar"));
  return wrapper && hasJar ? (wrapper.mode === "100755" ? "./gradlew" : "bash gradlew") : "gradle";
}

function projectIn(view: View, dir: string): Project {
  const program = programIn(view, dir);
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

/** Gradle has no command for this. The line goes first in the script's own block, and reads the same in Groovy and Kotlin. */
const adding: Adding = {
  manifests: /(^|\/)build\.gradle(\.kts)?$/,
  names: /^\w[\w.-]*:\w[\w.-]*$/,
  example: "com.google.guava:guava",
  add(view, manifest, { name, version, dev }) {
    const [before, least] = [view.texts.get(manifest) ?? "", boundsOf(version)?.least];
    if (!least) return { refusal: "Gradle needs the number of a version" };
    const line = `${dev ? "testImplementation" : "implementation"}("${name}:${least}")`;
    const end = before.includes("\r\n") ? "\r\n" : "\n";
    const opening = /^dependencies[ \t]*\{[ \t]*\r?\n([ \t]*)/m;
    const text = opening.test(before)
      ? before.replace(opening, (all, indent) => `${all}${indent ? "" : "    "}${line}${end}${indent}`)
      : [before.trimEnd(), "", "dependencies {", `    ${line}`, "}", ""].join(end);
    const folder = posix.dirname(manifest);
    if (!view.files.has(posix.join(folder, "gradle.lockfile"))) return { text };
    const isTop = (dir: string): boolean =>
      ["", ".kts"].some((kind) => view.files.has(posix.join(dir, `settings.gradle${kind}`)));
    const dir = [...foldersAbove(folder), folder].findLast(isTop) ?? folder;
    const install = `${programIn(view, dir)} --no-daemon -q -p ${quote(`./${posix.relative(dir, folder)}`)} dependencies --write-locks`;
    return { text, dir, setup: { install } };
  },
};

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
  hosts: ["*.gradle.org", "dl.google.com", "maven.google.com"],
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
  adding,
  isLitter(path, files) {
    const project = /^(|.*?\/)(build|\.gradle|\.kotlin)\//.exec(path)?.[1];
    return project !== undefined && BUILD_FILES.some((name) => files.has(project + name));
  },
};
