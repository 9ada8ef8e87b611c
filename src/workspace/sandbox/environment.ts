import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";

export type HostEnv = Record<string, string | undefined>;

const LOCALE = /^(LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;
const PROXIES = /^(https?|all|no)_proxy$/i;
const REGISTRIES =
  /^((npm|pnpm)_config_(@.+:)?registry|yarn_(npm_registry_server|registry)|corepack_npm_registry|(pip|uv)_(extra_)?index_url|pip_trusted_host|uv_(default_)?index|go(proxy|sumdb)|cargo_registries_\w+_index|rustup_dist_server|bundle_mirror__\w+)$/i;
const CERTIFICATES =
  /^(node_extra_ca_certs|ssl_cert_(file|dir)|(requests|curl)_ca_bundle|git_ssl_cainfo|pip_cert|npm_config_cafile|cargo_http_cainfo|bundle_ssl_ca_cert|composer_cafile)$/i;
const CREDENTIAL_FILES =
  /^(GOOGLE_APPLICATION_CREDENTIALS|AWS_(SHARED_CREDENTIALS|CONFIG|WEB_IDENTITY_TOKEN)_FILE|(ANTHROPIC_IDENTITY|AZURE_FEDERATED)_TOKEN_FILE)$/;

function pick(env: HostEnv, names: RegExp): [name: string, value: string][] {
  return Object.entries(env).flatMap(([name, value]) => (value && names.test(name) ? [[name, value]] : []));
}

/** All that a command inherits from the host, besides its toolchains. */
export function inheritedEnv(hostEnv: HostEnv, network: boolean): Record<string, string> {
  const locale = pick(hostEnv, LOCALE);
  if (!network) return Object.fromEntries(locale);
  // A user name, a password or a query can be a credential.
  const addresses = [...pick(hostEnv, PROXIES), ...pick(hostEnv, REGISTRIES)].filter(
    ([, value]) => !/[@?]/.test(value),
  );
  return Object.fromEntries([...locale, ...addresses, ...pick(hostEnv, CERTIFICATES)]);
}

export function registryAddresses(env: HostEnv): string[] {
  return pick(env, REGISTRIES).map(([, value]) => value);
}

/** The files and folders that the inherited certificate variables name. */
export function certificatePaths(hostEnv: HostEnv): string[] {
  return pick(hostEnv, CERTIFICATES)
    .flatMap(([, value]) => value.split(":"))
    .filter((path) => isAbsolute(path));
}

/** The clouds' credential files that lie in one of the folders, by the path that they have there. */
export function credentialFilesIn(hostEnv: HostEnv, folders: string[]): string[] {
  const files = pick(hostEnv, CREDENTIAL_FILES)
    .filter(([, path]) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .map(([, path]) => realpathSync(path));
  return files.flatMap((file) =>
    folders.filter(existsSync).flatMap((folder) => {
      const inside = relative(realpathSync(folder), file);
      return inside.startsWith("../") ? [] : [resolve(folder, inside)];
    }),
  );
}
