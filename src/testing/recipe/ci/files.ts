import { posix } from "node:path";

const VERSION_FILE =
  /(^|\/)(\.nvmrc|\.[a-z]+-version|\.tool-versions|\.?mise\.toml|global\.json|rust-toolchain(\.toml)?)$/;

export const isWorkflow = (path: string): boolean => /^\.github\/workflows\/(?!dev-genius)[^/]+\.ya?ml$/.test(path);

export const isAction = (path: string): boolean =>
  /(^|\/)action\.ya?ml$/.test(path) && !/^\.github\/actions\/dev-genius\/|(^|\/)node_modules\//.test(path);

export const isVersionFile = (path: string): boolean => VERSION_FILE.test(path);

/** Where people put a script that runs every test. */
export const isTestScript = (path: string): boolean =>
  /^((scripts?|bin|ci|tests?)\/)?((run|all|unit)[-_]?tests?|tests?([-_]?(runner|all))?)(\.(ba)?sh)?$|^tests?\/(run|all)(\.(ba)?sh)?$/.test(
    path,
  );

export const mayBeShellScript = (path: string): boolean =>
  /\.(ba)?sh$|(^|\/)\.?(scripts?|bin|ci|tools)\/[^./]+$/.test(path) || isTestScript(path);

/** What `uses` names in this repository. */
export const localPath = (uses: string): string | undefined =>
  /^[.$]\//.test(uses) ? posix.join(uses.slice(2)) : undefined;
