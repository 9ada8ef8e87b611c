import { cpSync, existsSync } from "node:fs";
import { join, posix } from "node:path";
import { removeTree } from "../../../workspace/remove.ts";
import type { Machine, Mirror } from "../../../workspace/sandbox/network/mirrors.ts";
import { inSubshell, quote } from "../../script.ts";
import { toolchainOf } from "../../toolchains/stated.ts";
import { foldersWith, hasTests, outermost, type View } from "../../view.ts";
import type { Ecosystem, LocalInstall, Places, Project, Setup } from "../ecosystem.ts";
import { readText } from "../shared.ts";
import { adding } from "./adding.ts";
import { commandsOf, follow, type Manifest, manifestIn, parseManifest, reached, scripts } from "./manifest.ts";
import launcher from "./phpunit.php?raw";
import { starter } from "./starter.ts";

const DUMP = "composer dump-autoload --dev --quiet --no-interaction --no-scripts";
const LITTER = /(^|\/)(\.(phpunit(\.result)?|php[-_]cs(-fixer)?)\.cache(\/|$)|composer\.lock$)/;

const folder = (value: unknown, usual: string): string => (typeof value === "string" ? value : usual);
const vendorOf = ({ config }: Manifest): string => folder(config["vendor-dir"], "vendor");
const binOf = (manifest: Manifest): string => folder(manifest.config["bin-dir"], `${vendorOf(manifest)}/bin`);
const isUsual = (manifest: Manifest): boolean => binOf(manifest) === `${vendorOf(manifest)}/bin`;
const packagesIn = (list: object): string[] => Object.keys(list).filter((name) => name.includes("/"));

/** Symfony's wrapper, which downloads PHPUnit when it is first run. */
const BRIDGE = "simple-phpunit";
const hasOnlyBridge = ({ "require-dev": tools }: Manifest): boolean =>
  "symfony/phpunit-bridge" in tools && !("phpunit/phpunit" in tools);

function packages(text: string): string {
  const { scripts, ...rest } = parseManifest(text);
  return JSON.stringify(rest);
}

function tests(text: string): string {
  const manifest = parseManifest(text);
  return JSON.stringify(reached(manifest, "test").map((name) => commandsOf(manifest, name)));
}

function testCommand(view: View, dir: string): string | null {
  const manifest = manifestIn(view, dir);
  const hasSettings = ["xml", "xml.dist", "dist.xml"].some((end) => view.files.has(posix.join(dir, `phpunit.${end}`)));
  if (!hasSettings && !hasTests(view, dir, /\.php$/)) return null;
  const script = reached(manifest, "test").flatMap((name) => commandsOf(manifest, name));
  // A runner in a tool folder of its own is not installed with the project.
  const isUsable = script.length > 0 && !script.some((line) => /\w\/vendor\/bin\//.test(line));
  if (isUsable && (!hasSettings || script.some((line) => /\b(phpunit|pest)\b/.test(line)))) return "composer test";
  const runner = "pestphp/pest" in manifest["require-dev"] ? "pest" : hasOnlyBridge(manifest) ? BRIDGE : "phpunit";
  const folders = ["tests", "test", "Tests"].filter((name) => hasTests(view, posix.join(dir, name), /\.php$/));
  return hasSettings ? runner : `${runner} --bootstrap ${vendorOf(manifest)}/autoload.php ${folders[0] ?? "."}`;
}

function setupOf(view: View, dir: string): Setup | null {
  if (!view.files.has(posix.join(dir, "composer.json"))) return null;
  const manifest = manifestIn(view, dir);
  const bridge = hasOnlyBridge(manifest) ? ` && ${quote(`${binOf(manifest)}/${BRIDGE}`)} install` : "";
  return {
    install: `composer install --no-interaction --no-progress --no-scripts${bridge}`,
    ...(packagesIn(manifest.require).length === 0 && { offline: `command -v phpunit && ${DUMP}` }),
  };
}

/** The machine's PHPUnit serves a project that names none, or whose own could not be installed. */
function lendPhpunit(vendor: string): string {
  const [bin, own] = [quote(`${vendor}/bin`), quote(`${vendor}/bin/phpunit`)];
  const lacksIt = `[ -f ${quote(`${vendor}/autoload.php`)} ] && [ ! -e ${own} ] && dg_own=$(command -v phpunit)`;
  const asBridge = `[ -e ${bin}/${BRIDGE} ] || ln -s phpunit ${bin}/${BRIDGE}`;
  const lend = `mkdir -p ${bin}; ln -sf "$dg_own" ${bin}/installed-phpunit; printf %s ${quote(launcher)} > ${own}`;
  return `if ${lacksIt}; then ${lend}; chmod +x ${own}; ${asBridge}; fi`;
}

/** A copy, since PHP resolves a link, and its autoloader would then load the checkout's source. */
function borrow({ checkout, root, view }: Places, dir: string): LocalInstall | null {
  const manifest = manifestIn(view, dir);
  const [from, to] = [checkout, root].map((top) => join(top, dir, vendorOf(manifest))) as [string, string];
  if (!existsSync(join(from, "autoload.php")) || !isUsual(manifest)) return null;
  if (!to.startsWith(`${join(root, dir)}/`)) return null;
  const wanted = packagesIn({ ...manifest.require, ...manifest["require-dev"] });
  return {
    isComplete: wanted.every((name) => existsSync(join(from, name))),
    link() {
      removeTree(to);
      cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    },
  };
}

function projectIn(view: View, dir: string): Project {
  const manifest = manifestIn(view, dir);
  const bins = [...new Set([binOf(manifest), `${vendorOf(manifest)}/bin`])];
  const listsFiles = [manifest.autoload, manifest["autoload-dev"]].some((one) => one.classmap || one.files);
  return {
    dir,
    test: testCommand(view, dir),
    environment: [
      lendPhpunit(posix.join(dir, vendorOf(manifest))),
      `export PATH=${bins.map((bin) => `"$PWD"/${quote(posix.join(dir, bin))}:`).join("")}"$PATH" COMPOSER_ALLOW_SUPERUSER=1`,
      // Such an autoloader names the files of the tree that it was made from.
      ...(listsFiles ? [`${inSubshell(dir, DUMP)} || true`] : []),
    ],
    setup: (own) => setupOf(own, dir),
    borrow: (places) => borrow(places, dir),
  };
}

async function mirror({ env, home }: Machine): Promise<Mirror> {
  const usual = join(env.XDG_CONFIG_HOME ?? join(home, ".config"), "composer");
  const folders = env.COMPOSER_HOME ? [env.COMPOSER_HOME] : [usual, join(home, ".composer")];
  const read = (name: string): Promise<string> => Promise.any(folders.map((one) => readText(one, name)));
  const { repositories = {}, config = {} } = JSON.parse(await read("config.json"));
  const text = JSON.stringify({ repositories, config: { "secure-http": config["secure-http"] } });
  const signIns = [await read("auth.json").catch(() => ""), JSON.stringify(config)].join();
  const hosts = [...text.matchAll(/https?:\/\/([^/"]+)/g)].map(([, host]) => `"${host}"`);
  return { file: ".composer/config.json", text, needsSignIn: hosts.some((host) => signIns.includes(host)) };
}

export const php: Ecosystem = {
  name: "PHP",
  code: /\.php$/,
  manifests: ["composer.json"],
  files: [
    {
      name: /composer\.json/,
      kind: "list",
      packages,
      sources: (text) => JSON.stringify(parseManifest(text).repositories ?? []),
      tests,
      isBuild: true,
    },
    {
      name: /composer\.lock/,
      kind: "lockfile",
      sources: (text) => `${text.match(/"(dist|source)": \{[^}]*/g) ?? ""}`,
    },
  ],
  version: "php --version",
  hosts: ["packagist.org", "repo.packagist.org"],
  projects: (view) =>
    outermost(foldersWith(view, /^(composer\.json|phpunit(\.dist)?\.xml(\.dist)?)$/)).map((dir) =>
      projectIn(view, dir),
    ),
  async toolchains(view, dir) {
    const { php: range } = manifestIn(view, dir).require;
    const version =
      typeof range === "string" ? range.replace(/\s*\|+\s*/g, " || ").replace(/\s*,\s*/g, " ") : undefined;
    return [await toolchainOf(view, dir, "php", { file: posix.join(dir, "composer.json"), version })];
  },
  installs: {
    own: /^composer(\.phar)? (i|install|u|update)( (?!-d\b|--working-dir)-\S+)*$/,
    toolchain:
      /^composer(\.phar)? (self-update|validate|audit|show|info|diagnose|config (-g |--global )?cache|--version)/,
    other: /^composer(\.phar)?( -\S+)* (global )?(install|update|require|remove|config|bin)\b/,
  },
  installed: /(^|\/)vendor(\/|$)/,
  isLitter: (path) => LITTER.test(path) && !/(^|\/)(tests?|fixtures)\/.*composer\.lock$/i.test(path),
  scripts,
  follow,
  packs: {
    "composer.json": (text) =>
      /"(laravel\/framework|symfony\/twig-bundle)"/.test(`${JSON.stringify(parseManifest(text).require)}`) && "web-app",
  },
  mirrors: [mirror],
  adding,
  starter,
};
