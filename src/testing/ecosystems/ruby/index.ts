import { join, posix } from "node:path";
import type { Machine, Mirror } from "../../../workspace/sandbox/network/mirrors.ts";
import { quote } from "../../script.ts";
import { hasTestName, isTestSupport } from "../../sides.ts";
import { toolchainOf } from "../../toolchains/stated.ts";
import { foldersWith, outermost, pathsUnder, type View } from "../../view.ts";
import { boundsOf } from "../adding.ts";
import type { Adding, Ecosystem, Project, Setup } from "../ecosystem.ts";
import { readText, withoutRemarks } from "../shared.ts";
import standIn from "./installed.gemfile?raw";
import { buildsExtension, follow, rakefileIn, runsTestsAlone, withoutOtherTasks } from "./rakefile.ts";
import { starter } from "./starter.ts";

const STAND_IN = ".installed.gemfile";
const LITTER = /(^|\/)(\.(rspec_status|byebug_history)$|\.yardoc\/|spec\/examples\.txt$)/;

/** New gems go beside the tree at `top`, and the machine's own stay in reach. */
function gemsAt(top: string): string {
  const home = `${top}/.bundle/gems`;
  // The last colon stands for the usual places.
  return `export GEM_PATH="\${GEM_HOME:-${home}}:\${GEM_PATH:+$GEM_PATH:}" GEM_HOME="${home}" PATH="${home}/bin:$PATH"`;
}

const linesWith =
  (pattern: RegExp) =>
  (text: string): string =>
    withoutRemarks(text)
      .split("\n")
      .flatMap((line) => (pattern.test(line) ? line.trim() : []))
      .join("\n");

/** The version of a gem that is in the repository is no dependency. */
const withoutOwnVersions = (lock: string): string =>
  lock.replace(/^PATH\n( .*\n)+/gm, (section) => section.replace(/^( {4}\S+) \(.*\)$/gm, "$1"));

async function testCommand(view: View, dir: string): Promise<string | null> {
  const has = (path: string): boolean => view.files.has(posix.join(dir, path));
  const tests = pathsUnder(view, dir)
    .map((path) => posix.relative(dir, path))
    .filter(
      (path) => /^(spec|tests?)\/.*\.rb$/.test(path) && hasTestName(path) && !/\/(fixtures|support)\//.test(path),
    );
  const specs = tests.filter((path) => /^spec\/.*_spec\.rb$/.test(path));
  const samples = ["spec/spec_helper.rb", "spec/helper.rb", ...specs.slice(0, 1)].map((path) => posix.join(dir, path));
  const texts = specs.length > 0 ? [...(await view.read((path) => samples.includes(path))).values()] : [];
  const isRspec = specs.length > 0 && (has(".rspec") || !texts.some((text) => /\b(minitest|maxitest)\//.test(text)));
  const others = isRspec ? tests.filter((path) => !path.startsWith("spec/")) : tests;

  const rakefile = rakefileIn(view, dir);
  const folders = [...new Set(others.map((path) => path.split("/")[0]))];
  const globs = new Set(
    others.map((path) => path.replace(/\/(.*\/)?(?:.*(_test|_spec)|(test_|spec_).*)\.rb$/, "/**/$3*$2.rb")),
  );
  const load = `Dir[${[...globs].map((glob) => JSON.stringify(glob)).join(", ")}].sort.each { |path| require "./#{path}" }`;
  const plain = `ruby -Ilib ${folders.map((folder) => `-I${folder}`).join(" ")} -e ${quote(load)}`;
  const minitest =
    has("bin/rails") && has("config/application.rb") ? "rails test" : runsTestsAlone(rakefile) ? "rake test" : plain;
  const commands = [...(isRspec ? ["rspec"] : []), ...(others.length > 0 ? [minitest] : [])];
  if (commands.length === 0) return null;
  return [...(buildsExtension(rakefile) ? ["rake compile"] : []), ...commands]
    .map((command) => (has("Gemfile") ? `bundle exec ${command}` : command))
    .join(" && ");
}

function setupOf({ files }: View, dir: string): Setup | null {
  if (!files.has(posix.join(dir, "Gemfile"))) return null;
  const top = dir === "." ? "$PWD" : `$(cd ${posix.relative(dir, ".")} && pwd)`;
  const gemfile = `"${top}/${STAND_IN}"`;
  // Rails loads every gem that is listed.
  const needsAll = files.has(posix.join(dir, "config/application.rb"));
  return {
    install: "bundle install --local >/dev/null 2>&1 || bundle install --retry 1",
    environment: gemsAt(top),
    ...(!needsAll && {
      offline: `printf %s ${quote(standIn)} > ${gemfile} && BUNDLE_GEMFILE=${gemfile} bundle exec ruby -e ''`,
    }),
  };
}

async function projects(view: View): Promise<Project[]> {
  const found: Project[] = [];
  const marked = foldersWith(view, /^(Gemfile|Rakefile|\.rspec|.+\.gemspec)$/);
  for (const dir of marked)
    found.push({
      dir,
      test: await testCommand(view, dir),
      environment: [
        gemsAt("$PWD"),
        // With no locale, Ruby reads files as ASCII.
        '[ -n "$LANG" ] || export LANG=C.UTF-8',
        `[ ! -f ${STAND_IN} ] || export BUNDLE_GEMFILE="$PWD/${STAND_IN}"`,
      ],
      setup: (own) => setupOf(own, dir),
      // Bundler itself finds what the person has installed.
      borrow: () => null,
    });
  // A Gemfile with no tests is often that of a site or a release tool, beside a project of another kind.
  const isOwn = (dir: string): boolean => pathsUnder(view, dir).some((path) => /(^|\/)(lib|app)\/.*\.rb$/.test(path));
  return found.filter(({ test, dir }) => test || (outermost(marked).includes(dir) && isOwn(dir)));
}

async function mirror({ env, home }: Machine): Promise<Mirror> {
  const all = await readText(env.BUNDLE_USER_CONFIG ?? join(env.BUNDLE_USER_HOME ?? join(home, ".bundle"), "config"));
  const mirrors = all.match(/^"?BUNDLE_MIRROR__\S+: "?https?:.*/gm) ?? [];
  // Bundler keeps a host's password under that host's name.
  const keys = [...mirrors.join("\n").matchAll(/: "?https?:\/\/([\w.-]+)/g)].map(([, host = ""]) =>
    host.toUpperCase().replaceAll(".", "__").replaceAll("-", "___"),
  );
  const others = all.split("\n").filter((line) => !mirrors.some((one) => line.startsWith(one)));
  const needsSignIn = keys.some((key) => others.some((line) => line.includes(key)));
  return { file: ".bundle/config", text: ["---", ...mirrors].join("\n"), needsSignIn };
}

const adding: Adding = {
  manifests: /(^|\/)Gemfile$/,
  names: /^[A-Za-z0-9][\w.-]*$/,
  example: "rack",
  add({ files }, manifest, { name, version, dev }) {
    const bounds = boundsOf(version);
    const range = bounds && (bounds.below ? `>= ${bounds.least}, < ${bounds.below}` : bounds.least);
    const options = `${range ? ` --version ${quote(range)}` : ""}${dev ? " --group development,test" : ""}`;
    const lock = files.has(`${manifest}.lock`) ? " && bundle lock" : "";
    const setup = {
      install: `bundle add ${quote(name)} --skip-install${options}${lock}`,
      environment: "export BUNDLE_FROZEN=false BUNDLE_DEPLOYMENT=false",
    };
    return { dir: posix.dirname(manifest), setup };
  },
};

export const ruby: Ecosystem = {
  name: "Ruby",
  code: /\.rb$/,
  manifests: ["Gemfile"],
  files: [
    { name: /Gemfile/, kind: "list", packages: linesWith(/\S/), sources: linesWith(/^\s*(source|git|gem)\b/) },
    { name: /[^/]+\.gemspec/, kind: "list", packages: linesWith(/_dependency\b/), sources: () => "" },
    { name: /Gemfile\.lock/, kind: "lockfile", packages: withoutOwnVersions },
    { name: /\.bundle\/config/, sources: withoutRemarks, isInstallSettings: true },
    { name: /Rakefile/, isRead: true, tests: withoutOtherTasks },
  ],
  version: "ruby --version",
  hosts: ["rubygems.org", "index.rubygems.org"],
  projects,
  async toolchains(view, dir) {
    const file = posix.join(dir, "Gemfile");
    const version = /^ruby\s*\(?["'](\d[\d.]*)["']/m.exec(view.texts.get(file) ?? "")?.[1];
    return [await toolchainOf(view, dir, "ruby", { file, version })];
  },
  installs: {
    own: /^bundler?( install( (-\S+|\d+))*)?$/,
    toolchain: /^(gem (install bundler|update --system)|bundler? (config|check|env|list|--version|-v)|rbenv|rvm)/,
    other: /^(gem (install|update)|bundler? (install|update|add|lock))/,
  },
  installed: /(^|\/)(\.bundle|vendor)(\/|$)/,
  isLitter(path, files) {
    const [, project, left] = /^(|.*?\/)(coverage\/|Gemfile\.lock$|log\/test\.log$|tmp\/cache\/)/.exec(path) ?? [];
    return LITTER.test(path) || (left !== undefined && files.has(`${project}Gemfile`) && !isTestSupport(path));
  },
  follow,
  linter: "bundle exec rubocop",
  packs: {
    Gemfile: (text) =>
      /^\s*gem ["']rails["']/m.test(text) ? "web-app" : /^\s*gem ["'](grape|sinatra)["']/m.test(text) && "api-only",
  },
  mirrors: [mirror],
  adding,
  starter,
};
