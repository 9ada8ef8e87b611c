/** The commands of one package manager, for a project with or without a lockfile. */
interface Manager {
  name: string;
  lockfile: string | null;
  install: string;
  /** `install` in two halves: the first runs no script, so it may hold a token. */
  fetch: string;
  finish: string;
  /** Updates the manifest and the lockfile, and runs no script. */
  add(packages: string, dev: boolean): string;
}

export function isLockfile(path: string): boolean {
  return /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|(yarn|uv|poetry|Cargo)\.lock|go(\.work)?\.sum)$/.test(
    path,
  );
}

export function isInstallSettings(path: string): boolean {
  return /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js|pnpm-workspace\.yaml|binding\.gyp)$|^(\.yarn|patches)\//.test(
    path,
  );
}

/** What an install leaves that does not depend on the project's source. */
export function isInstalled(path: string): boolean {
  return /(^|\/)(node_modules|\.yarn|\.pnpm-store|\.venv)(\/|$)|^\.pnp\./.test(path);
}

function npm(lockfile: string | null): Manager {
  const install = `npm ${lockfile ? "ci" : "install --no-package-lock"} --no-audit --no-fund`;
  return {
    name: "npm",
    lockfile,
    install,
    fetch: `${install} --ignore-scripts`,
    finish: "npm rebuild",
    add: (packages, dev) =>
      `npm install --package-lock-only --ignore-scripts --no-audit --no-fund --save-${dev ? "dev" : "prod"} ${packages}`,
  };
}

const PNPM: Manager = {
  name: "pnpm",
  lockfile: "pnpm-lock.yaml",
  install: "pnpm install --frozen-lockfile",
  fetch: "pnpm install --frozen-lockfile --ignore-scripts --ignore-pnpmfile",
  finish: "pnpm rebuild --recursive --pending",
  add: (packages, dev) =>
    `pnpm add --lockfile-only --ignore-scripts --ignore-pnpmfile --ignore-workspace-root-check --save-${dev ? "dev" : "prod"} ${packages}`,
};

const YARN_CLASSIC: Manager = {
  name: "yarn",
  lockfile: "yarn.lock",
  install: "yarn install --frozen-lockfile",
  fetch: "yarn install --frozen-lockfile --ignore-scripts",
  finish: "yarn install --frozen-lockfile --offline --force",
  add: (packages, dev) => `yarn add --ignore-scripts --ignore-workspace-root-check ${dev ? "--dev " : ""}${packages}`,
};

const YARN: Manager = {
  name: "yarn",
  lockfile: "yarn.lock",
  install: "yarn install --immutable",
  fetch: "yarn install --immutable --mode=skip-build",
  finish: "yarn rebuild",
  add: (packages, dev) => `yarn add --mode=update-lockfile ${dev ? "--dev " : ""}${packages}`,
};

export function detectManager(has: (path: string) => boolean): Manager {
  if (has("pnpm-lock.yaml")) return PNPM;
  if (has("yarn.lock")) return has(".yarnrc.yml") ? YARN : YARN_CLASSIC;
  return npm(["npm-shrinkwrap.json", "package-lock.json"].find(has) ?? null);
}
