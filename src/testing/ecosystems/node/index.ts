import { posix } from "node:path";
import { Problem } from "../../../domain/errors/problem.ts";
import { isTestSupport } from "../../sides.ts";
import { foldersWith, hasTests, outermost, type View } from "../../view.ts";
import type { Command, Ecosystem, Project } from "../ecosystem.ts";
import { withoutRemarks } from "../shared.ts";
import { audit } from "./audit.ts";
import { borrow } from "./borrow.ts";
import { follow } from "./follow.ts";
import { adding, setupOf, withOwnManager } from "./install.ts";
import { managerOf, npmMirror, yarnMirror } from "./managers.ts";
import { dependencyPart, hasDependencies, MANIFEST, manifestIn, parseManifest, parts, scriptsOf } from "./manifest.ts";
import { scriptsReached } from "./scripts.ts";
import { starter } from "./starter.ts";
import { toolchains } from "./toolchains.ts";
import { membersOf, needingBuild } from "./workspaces.ts";

const PAGES = /"(react-dom|vue|svelte|@sveltejs\/kit|next|nuxt|astro|solid-js|preact|@angular\/core)"\s*:/;
const SERVERS = /"(express|fastify|koa|hono|@nestjs\/core|@hapi\/hapi)"\s*:/;

function hasTestScript(view: View, dir: string): boolean {
  return !/^\s*$|no test specified/.test(scriptsOf(manifestIn(view, dir)).test ?? "");
}

/** The package manager itself may not be installed, and a script needs none. */
function scriptStep(view: View, dir: string, names: string[]): Command[] {
  const name = names.find((one) => scriptsOf(manifestIn(view, dir))[one]);
  return name ? [{ text: `npm run ${name}`, dir }] : [];
}

function projects(view: View): Project[] {
  const folders = foldersWith(view, /^package\.json$/);
  const tested = (dir: string): boolean => [dir, ...membersOf(view, dir)].some((folder) => hasTestScript(view, folder));
  const chosen = outermost(folders.filter(tested));
  return (chosen.length > 0 ? chosen : outermost(folders)).map((dir) => {
    const path = posix.join(dir, MANIFEST);
    if (!parseManifest(view.texts.get(path) ?? null))
      throw new Problem("tests", `${path} is not a valid JSON object.`, `Correct ${path}.`);
    const own = hasTestScript(view, dir) ? managerOf(view, dir).test : "npm test --workspaces";
    return {
      dir,
      test: tested(dir) && (dir === "." || hasTests(view, dir, /\.[cm]?[jt]sx?$/)) ? own : null,
      environment: managerOf(view, dir).stranger && [withOwnManager(dir)],
      setup(current) {
        const hasPackages =
          current.files.has(posix.join(dir, "pnpm-workspace.yaml")) || hasDependencies(manifestIn(current, dir));
        return hasPackages ? setupOf(current, dir) : null;
      },
      build: async () => (await needingBuild(view, dir)).flatMap((folder) => scriptStep(view, folder, ["build"])),
      rebuild: scriptStep(view, dir, ["build", "prepare", "postinstall"]),
      borrow: (places) => borrow(places, dir),
    };
  });
}

/** Development dependencies do not count: a library tests with anything. */
function packOf(manifest: string): "web-app" | "api-only" | false {
  const used = /"dependencies"\s*:\s*\{[^}]*/.exec(manifest)?.[0] ?? "";
  // An application that is bundled whole keeps its framework among the development dependencies.
  if (PAGES.test(used) || (PAGES.test(manifest) && /"private"\s*:\s*true/.test(manifest))) return "web-app";
  return SERVERS.test(used) && "api-only";
}

const packages = (text: string): string => JSON.stringify(dependencyPart(parseManifest(text) ?? {}));
const locked = (text: string): string =>
  JSON.stringify(Object.entries(parseManifest(text)?.packages ?? {}).filter(([at]) => at.includes("node_modules/")));
const resolved = (text: string): string => `${text.match(/"(resolved|version)":\s*"[^"]*/g)}`;
const scriptOptions = (text: string): string => `${text.match(/^\s*(node[-_]options|script[-_]shell)\b.*/gim) ?? ""}`;

/** What c8, nyc, Jest, ESLint and tsc leave where nothing ignores it. */
const LITTER =
  /(^|\/)(\.nyc_output\/|\.eslintcache$|coverage\/(tmp\/|lcov-report\/|lcov\.info$|clover\.xml$|coverage-\w+\.json$))|\.tsbuildinfo$/;

export const node: Ecosystem = {
  name: "Node",
  isLitter: (path) => LITTER.test(path) && !isTestSupport(path),
  code: /\.([cm]?[jt]sx?|vue|svelte)$/,
  manifests: [MANIFEST],
  files: [
    { name: /package\.json/, parts, packages, sources: packages },
    { name: /(package-lock|npm-shrinkwrap)\.json/, kind: "lockfile", packages: locked, sources: resolved },
    { name: /pnpm-lock\.yaml|yarn\.lock|bun\.lockb?/, kind: "lockfile" },
    { name: /bunfig\.toml/, sources: withoutRemarks },
    { name: /\.npmrc/, isInstallSettings: true, sources: withoutRemarks, tests: scriptOptions },
    { name: /\.yarnrc(\.yml)?/, isInstallSettings: true, sources: withoutRemarks },
    { name: /pnpm-workspace\.yaml/, isInstallSettings: true, sources: withoutRemarks, isRead: true },
    { name: /\.pnpmfile\.[cm]js|binding\.gyp|^(\.yarn|patches)\/.*/, isInstallSettings: true },
  ],
  version: "node --version",
  hosts: [
    ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "npm.jsr.io", "nodejs.org"],
    // The install scripts of common test tools fetch their programs from these.
    ...["cdn.playwright.dev", "playwright.download.prss.microsoft.com", "download.cypress.io", "cdn.cypress.io"],
    ...["binaries.prisma.sh", "downloads.sentry-cdn.com", "googlechromelabs.github.io", "fastdl.mongodb.org"],
  ],
  installs: {
    own: /^((npm|pnpm|bun) (ci|i|install|clean-install)|yarn( install)?)( (?!-g\b|--(global|prefix|cwd|dir|version)\b|-[Cv]\b)-\S+)*$/,
    toolchain:
      /^(corepack|nvm|yarn set version|(npm|pnpm|yarn) (config|set)|npm (i|install)( (-[fg]+|--global|--force|(npm|pnpm|yarn|corepack)(@\S+)?))+$)/,
    other:
      /^(npm|pnpm|yarn|bun)( -\S+( [^-\s]\S*)?)*( global)? (ci|i|install|add|update|up|upgrade|uninstall|remove|rm)( |$)|^lerna bootstrap\b/,
  },
  globals: {
    sign: /\b(npm|pnpm|bun) .*(-g|--global|--location[= ]global)\b|\b(yarn global|npm link)\b/,
    into: (folder) =>
      `npm_config_prefix=${folder} YARN_GLOBAL_FOLDER=${folder}/yarn PNPM_HOME=${folder}/bin BUN_INSTALL=${folder}`,
  },
  projects,
  untested: { message: "package.json has no test script.", fix: 'Add one, such as "node --test"' },
  toolchains,
  installed: /(^|\/)(node_modules|\.yarn|\.pnpm-store|\.dg-tools)(\/|$)|^\.pnp\./,
  launchers: ["npx", "pnpm", "yarn"],
  scripts(view, dir, command) {
    const all = scriptsOf(manifestIn(view, dir));
    const names = command === undefined ? Object.keys(all) : [...scriptsReached(command, all)];
    return names.map((name) => ({ name, text: `${all[name]}`, command: `npm run ${name}` }));
  },
  follow,
  variables(view, [dir = "."]) {
    const { name = "", version = "" } = manifestIn(view, dir);
    return { npm_package_name: `${name}`, npm_package_version: `${version}` };
  },
  checks: {
    types: [
      // Plain `tsc` does not follow references, and would pass a project that is all references without reading a line.
      ["tsconfig.json", /"references"\s*:\s*\[\s*[^\s\]]/, "tsc --build"],
      ["tsconfig.json", /^/, "tsc --noEmit"],
    ],
  },
  packs: { [MANIFEST]: packOf },
  starter,
  registry: {
    settings: ".npmrc",
    tokens: ["NODE_AUTH_TOKEN", "NPM_TOKEN"],
    // Unlike the flag, the variable also reaches the install that npm starts inside a git dependency.
    withoutScripts: { npm_config_ignore_scripts: "true" },
  },
  mirrors: [npmMirror, yarnMirror],
  adding,
  audit,
};
