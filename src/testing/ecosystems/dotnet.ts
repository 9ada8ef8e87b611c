import { join, posix } from "node:path";
import { z } from "zod";
import type { Machine, Mirror } from "../../workspace/sandbox/network/mirrors.ts";
import { parseJson } from "../report.ts";
import { quote } from "../script.ts";
import { nearestFiles, toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, isUnder, outermost, pathsUnder, type View } from "../view.ts";
import { boundsOf } from "./adding.ts";
import type { Adding, Ecosystem, Project } from "./ecosystem.ts";
import { readText, withoutRemarks } from "./shared.ts";

const PROJECT = /\.(cs|fs|vb)proj$/;
const TESTS =
  /Include="(Microsoft\.NET\.Test\.Sdk|xunit(\.v3)?|NUnit|MSTest(\.TestFramework)?)"|Sdk="MSTest|<IsTestProject>true/i;
const Global = z.object({ sdk: z.object({ version: z.string() }) });

const QUIET = "export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_UI_LANGUAGE=en";
// Build servers would outlive the run, and the audit of packages needs the network.
const ALONE = "MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false MSBUILDTERMINALLOGGER=off NuGetAudit=false";

const elements =
  (names: string) =>
  (text: string): string =>
    `${withoutRemarks(text).match(new RegExp(`<(${names})\\b[^>]*>[^<]*`, "gi")) ?? ""}`.replace(/\s+/g, " ");

function testProjects({ texts }: View): string[] {
  const isTests = ([path, text]: [string, string]): boolean =>
    PROJECT.test(path) &&
    !/(^|\/)(samples?|examples?|templates?|fixtures|testdata|testassets)\//i.test(path) &&
    (TESTS.test(text) || /Tests?\.\w+$/.test(path));
  return [...texts].filter(isTests).map(([path]) => path);
}

/** A solution often holds programs for other systems too, so only the projects of the tests are named. */
function projectIn(view: View, dir: string): Project {
  const tests = testProjects(view).filter((path) => isUnder(path, dir));
  const name = (path: string): string => quote(posix.relative(dir, path));
  const test = (path: string): string => {
    const listed = /<TargetFrameworks\b[^>]*>([^<]*)/
      .exec(view.texts.get(path) ?? "")?.[1]
      ?.match(/\bnet\d+\.\d+(?![\w-])/g);
    const newest = listed?.toSorted((a, b) => b.localeCompare(a, "en", { numeric: true }))[0];
    return `dotnet test ${name(path)}${newest ? ` --framework ${newest}` : ""}`;
  };
  // What a restore leaves in the tree names its folder. Each run makes that again from the packages under HOME.
  const install = [...tests.map((path) => `dotnet restore ${name(path)}`), "git clean -qfdx -- obj '*/obj/*'"].join(
    " && ",
  );
  return {
    dir,
    test: tests.map(test).join("; ") || null,
    environment: [`${QUIET} ${ALONE}`],
    setup: () => (tests.length > 0 ? { install, environment: `${QUIET} ${ALONE}` } : null),
  };
}

function projects(view: View): Project[] {
  const solutions = outermost(foldersWith(view, /\.slnx?$/)).filter((dir) =>
    pathsUnder(view, dir).some((path) => PROJECT.test(path)),
  );
  const tests = testProjects(view);
  const isCovered = solutions.length > 0 && tests.every((path) => solutions.some((dir) => isUnder(path, dir)));
  const dirs = isCovered ? solutions : tests.length + foldersWith(view, PROJECT).length > 0 ? ["."] : [];
  return dirs.map((dir) => projectIn(view, dir));
}

async function mirror({ home }: Machine): Promise<Mirror> {
  const file = ".nuget/NuGet/NuGet.Config";
  const all = withoutRemarks(await readText(join(home, file)));
  const sources = /<packageSources>.*?<\/packageSources>/s.exec(all)?.[0] ?? "";
  // A source that is a folder of the machine would be missing.
  const remote = sources.replace(/<add\b(?![^>]*value="https?:)[^>]*>/g, "");
  return {
    file,
    text: `<configuration>${remote}</configuration>`,
    needsSignIn: /<packageSourceCredentials>/.test(all),
  };
}

const adding: Adding = {
  manifests: PROJECT,
  names: /^\w[\w.-]*$/,
  example: "Newtonsoft.Json",
  add({ files }, manifest, { name, version }) {
    const least = boundsOf(version)?.least;
    const add = `dotnet add ${quote(`./${manifest}`)} package ${quote(name)}${least ? ` --version ${quote(least)}` : ""}`;
    // A project's lockfile also lists the packages of the projects that it refers to.
    const locked = [...files.keys()].filter(
      (path) => PROJECT.test(path) && files.has(posix.join(path, "../packages.lock.json")),
    );
    const restores = locked.map((path) => `dotnet restore ${quote(`./${path}`)} --force-evaluate`);
    return {
      setup: { install: [add, ...restores].join(" && "), environment: `${QUIET} ${ALONE} RestoreLockedMode=false` },
    };
  },
};

export const dotnet: Ecosystem = {
  name: ".NET",
  manifests: ["global.json", "Directory.Build.props"],
  files: [
    {
      name: /[^/]+\.(cs|fs|vb)proj|Directory\.(Build|Packages)\.props/,
      kind: "list",
      packages: elements("(Global)?Package(Reference|Version)(?= )|TargetFrameworks?"),
      sources: elements("Restore(AdditionalProject)?Sources"),
      tests: elements("IsTestProject|VSTest\\w+|RunSettingsFilePath|Compile Remove"),
      isBuild: true,
    },
    { name: /packages\.lock\.json/, kind: "lockfile" },
    { name: /[^/]*[Tt]ests?(\.(cs|fs|vb)proj|\/packages\.lock\.json)/, isAmongTests: true },
    { name: /[Nn]u[Gg]et\.[Cc]onfig/, sources: withoutRemarks, isInstallSettings: true },
  ],
  version: "dotnet --version",
  hosts: ["api.nuget.org", "globalcdn.nuget.org"],
  projects,
  async toolchains(view, dir) {
    const [[file, text] = []] = await nearestFiles(view, dir, ["global.json"]);
    const pinned = parseJson(Global, text ?? null)?.sdk.version;
    const own = [...view.texts].filter(([path]) => isUnder(path, dir) && /(proj|\.props)$/.test(path));
    const targets = own.flatMap(([path, one]) =>
      [...elements("TargetFrameworks?")(one).matchAll(/\bnet(\d+)\.\d/g)].map(([, major]) => ({
        file: path,
        version: `${major}`,
      })),
    );
    const newest = targets.toSorted((a, b) => Number(b.version) - Number(a.version))[0];
    return [await toolchainOf(view, dir, "dotnet", pinned ? { file, version: pinned } : (newest ?? {}))];
  },
  installs: {
    own: /^dotnet restore\b/,
    toolchain: /^dotnet (--\w|workload)/,
    other: /^dotnet (tool (restore|install)|add|nuget add)/,
  },
  // Set-up leaves no restored project in the tree.
  adapt: (command) =>
    /\bdotnet (build|test|format)\b/.test(command) ? command.replace(/ --no-(restore|build)\b/g, "") : command,
  isLitter(path, files) {
    const project = /^(|.*?\/)(bin|obj|TestResults)\//.exec(path)?.[1];
    const isProject = (other: string): boolean => PROJECT.test(other) && other === project + posix.basename(other);
    return project !== undefined && [...files.keys()].some(isProject);
  },
  mirrors: [mirror],
  adding,
};
