import { realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { orElse } from "../../domain/errors/or-else.ts";
import type { Machine, Mirror } from "../../workspace/sandbox/network/mirrors.ts";
import { quote } from "../script.ts";
import { toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, outermost, pathsUnder, type View } from "../view.ts";
import { boundsOf } from "./adding.ts";
import type { Adding, Ecosystem, Setup, StarterKit } from "./ecosystem.ts";
import { isInTarget, readText, withoutRemarks } from "./shared.ts";

function xmlElements(text: string, name: string): string[] {
  return text
    .split(`<${name}>`)
    .slice(1)
    .map((rest) => `${rest.split(`</${name}>`)[0]}`.replace(/\s+/g, ""));
}

function tests(text: string): string {
  const surefire = xmlElements(text, "plugin")
    .filter((plugin) => plugin.includes("surefire"))
    .flatMap((plugin) => xmlElements(plugin, "configuration"));
  return [
    ...surefire,
    ...["skipTests", "maven.test.skip", "test", "testSourceDirectory"].flatMap((key) => xmlElements(text, key)),
  ].join();
}

const packages = (text: string): string =>
  ["dependency", "plugin", "repository"].flatMap((element) => xmlElements(text, element)).join();
const sources = (text: string): string =>
  `${withoutRemarks(text).match(/<(repositories|pluginRepositories|mirrors|properties)>.*?<\/\1>/gs)}`;

function elements(parent: XmlElement | null, [name, ...rest]: string[]): XmlElement[] {
  if (!name) return parent ? [parent] : [];
  const children = parent?.children.filter((child) => child instanceof XmlElement) ?? [];
  return children.filter((child) => child.name === name).flatMap((child) => elements(child, rest));
}

/** The person's settings, and then those of the installation. */
async function mirror({ env, home }: Machine): Promise<Mirror> {
  const programs = await Promise.allSettled((env.PATH ?? "").split(":").map((entry) => realpath(join(entry, "mvn"))));
  const program = programs.find((one) => one.status === "fulfilled")?.value;
  const paths = [join(home, ".m2/settings.xml"), ...(program ? [join(program, "../../conf/settings.xml")] : [])];
  const files = await Promise.allSettled(paths.map(async (path) => parseXml(await readText(path)).root));
  const all = (...path: string[]): XmlElement[] =>
    files.flatMap((file) => (file.status === "fulfilled" ? elements(file.value, path) : []));
  const field = (element: XmlElement, name: string): string => elements(element, [name])[0]?.text.trim() ?? "";
  const mirrors = all("mirrors", "mirror").filter((mirror) => field(mirror, "blocked") !== "true");
  const tag = (name: string, inner: string): string => `<${name}>${inner}</${name}>`;
  const entries = mirrors.map((mirror) =>
    ["id", "mirrorOf", "url"].map((name) => tag(name, `<![CDATA[${field(mirror, name)}]]>`)).join(""),
  );
  const signIns = all("servers", "server").map((server) => field(server, "id"));
  return {
    file: ".m2/settings.xml",
    text: tag("settings", tag("mirrors", entries.map((entry) => tag("mirror", entry)).join(""))),
    needsSignIn: mirrors.some((mirror) => signIns.includes(field(mirror, "id"))),
  };
}

/** Maven has no command for this. The entry goes last in the project's own list, and not in that of a plugin or profile. */
const adding: Adding = {
  manifests: /(^|\/)pom\.xml$/,
  names: /^\w[\w.-]*:\w[\w.-]*$/,
  example: "com.google.guava:guava",
  add(view, manifest, { name, version, dev }) {
    const [text, least] = [view.texts.get(manifest) ?? "", boundsOf(version)?.least];
    if (!least) return { refusal: "Maven needs the number of a version" };
    const project = orElse(() => parseXml(text, { includeOffsets: true }).root, null);
    if (!project) return { refusal: `${manifest} is not valid XML` };
    const [groupId, artifactId] = name.split(":");
    const isSame = (one: XmlElement): boolean =>
      ["groupId", "artifactId"].map((key) => elements(one, [key])[0]?.text.trim()).join(":") === name;
    if (elements(project, ["dependencies", "dependency"]).some(isSame))
      return { refusal: `${manifest} has it already` };
    const step = /^([ \t]+)<(modelVersion|artifactId)>/m.exec(text)?.[1] ?? "  ";
    const within = (tag: string, lines: string[]): string[] => [
      `<${tag}>`,
      ...lines.map((line) => step + line),
      `</${tag}>`,
    ];
    const fields = Object.entries({ groupId, artifactId, version: least, ...(dev && { scope: "test" }) });
    const entry = within(
      "dependency",
      fields.map(([tag, value]) => `<${tag}>${value}</${tag}>`),
    );
    const [list] = elements(project, ["dependencies"]);
    const isOpen = list && text[list.end - 2] !== "/";
    const lines = isOpen ? entry.map((line) => step + line) : within("dependencies", entry);
    const close = text.lastIndexOf("<", (list ?? project).end - 1);
    const start = text.slice(0, close).trimEnd().length;
    const added = lines.map((line) => (text.includes("\r\n") ? "\r\n" : "\n") + step + line).join("");
    return { text: text.slice(0, start) + added + text.slice(list && !isOpen ? list.end : start) };
  },
};

const POM = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>app</groupId>
  <artifactId>app</artifactId>
  <version>0.1.0</version>
  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
</project>
`;

const starter: StarterKit = {
  name: "maven",
  source: /\.java$/,
  start({ paths, textOf }) {
    // Code with no pom.xml is built in some other way.
    if (!paths.includes("pom.xml") && paths.some((path) => /\.(java|kt|gradle|kts)$/.test(path))) return null;
    const poms = withoutRemarks(paths.flatMap((path) => (/(^|\/)pom\.xml$/.test(path) && textOf(path)) || []).join());
    const own = /<artifactId>(junit|junit-jupiter[\w-]*|testng|spring-boot-starter-test)</.exec(poms)?.[1];
    // The Surefire that comes with Maven 3.8 passes over JUnit 5's tests in silence.
    const isRecent = /surefire-plugin<\/artifactId>\s*<version>(3|2\.22)|spring-boot-starter-parent/.test(poms);
    const usual = isRecent
      ? { name: "org.junit.jupiter:junit-jupiter", version: "5.11.4" }
      : { name: "junit:junit", version: "4.13.2" };
    return {
      runner: "Maven",
      test: "mvn test",
      guide: `Test files are src/test/java/**/*Test.java, written with ${own ?? usual.name}.`,
      files: { "pom.xml": POM, ".gitignore": "target/\n" },
      dependency: own ? undefined : usual,
    };
  },
};

/** Surefire fetches a part of itself only once it has tests to run, so a project with none is lent an empty one. */
function setupOf(view: View, dir: string): Setup {
  const install = "mvn -B -q test -Dmaven.test.failure.ignore=true && git clean -qfdx '*target/*' 'target'";
  const paths = pathsUnder(view, dir).map((path) => posix.relative(dir, path));
  if (paths.some((path) => /(^|\/)src\/test\/.*\.(java|kt|groovy|scala)$/.test(path))) return { install };
  const modules = paths.filter((path) => posix.basename(path) === "pom.xml").map(posix.dirname);
  const each = (command: string): string =>
    `for dg_at in ${modules.map((one) => quote(`${one}/src/test/java`)).join(" ")}; do ${command}; done`;
  const lend = each(`mkdir -p "$dg_at" && echo 'class DgEmptyTest {}' > "$dg_at/DgEmptyTest.java"`);
  // A folder that set-up leaves is taken for its output, and tests written there would be lost.
  const remove = each('rm "$dg_at/DgEmptyTest.java" && { rmdir -p "$dg_at" 2>/dev/null || true; }');
  return { install: `${lend} && ${install} && ${remove}` };
}

export const maven: Ecosystem = {
  name: "Java",
  manifests: ["pom.xml"],
  files: [
    { name: /pom\.xml/, kind: "list", packages, sources, tests, isBuild: true },
    { name: /\.mvn\/.+\.xml/, sources },
    { name: /\.mvn\/.+\.(config|properties)/, sources: withoutRemarks },
  ],
  version: "java -version",
  hosts: ["repo.maven.apache.org", "repo1.maven.org"],
  installs: { own: /^mvnw? .*dependency:(go-offline|resolve)/ },
  // Set-up fetches the plugins of no later phase.
  adapt: (command) =>
    /\bmvnw? (?!.*(skipTests|test\.skip|deploy))/.test(command)
      ? command
          .replace(/ (clean|site|jacoco:\S+|javadoc:\S+|-U)(?= |$)/g, "")
          .replace(/ (verify|install|package)(?= |$)/, " test")
      : command,
  projects: (view) =>
    outermost(foldersWith(view, /^pom\.xml$/)).map((dir) => ({
      dir,
      test: "mvn test",
      setup: (own) => setupOf(own, dir),
    })),
  async toolchains(view, dir) {
    const file = posix.join(dir, "pom.xml");
    const pom = view.texts.get(file) ?? "";
    const stated = [...pom.matchAll(/<(?:java\.version|(?:maven\.compiler\.)?(?:release|target))>(?:1\.)?(\d+)</g)];
    const least = Math.max(...stated.map(([, number]) => Number(number)));
    // Build plugins often need a newer JDK than the code is compiled for, but JDK 21 no longer compiles for Java 7.
    const version = least > 0 ? `>=${least} <=${least < 8 ? 11 : Math.max(21, least)}` : undefined;
    return [await toolchainOf(view, dir, "java", { file, version }), await toolchainOf(view, dir, "maven", { file })];
  },
  isLitter: (path, files) => isInTarget(path, files, "pom.xml"),
  packs: { "pom.xml": (text) => /spring-boot-starter-web/.test(text) && "api-only" },
  mirrors: [mirror],
  adding,
  starter,
};
