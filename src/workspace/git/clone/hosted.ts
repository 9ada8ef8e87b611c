import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { oneAtATime } from "../../../domain/promises.ts";
import { Repository } from "../repository.ts";
import { webAddress } from "./addresses.ts";
import { downloadObjects } from "./lfs-server.ts";
import { LIST_TAGS, type Upstream } from "./upstream.ts";

/** A token, and the one server that may see it. */
interface Access {
  origin: string | undefined;
  authorization: string;
}

const FETCH = ["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60", "fetch", "--quiet", "--no-auto-maintenance"];
const READABLE = "A job's token reads only its own repository and public ones.";

/** The token travels in the environment of a git call, so no file or argument list holds it. */
export function withHeader(url: string, authorization: string): Record<string, string> {
  return {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: ${authorization}`,
  };
}

async function fetchSubmodule(repository: Repository, url: URL, access: Access, commit: string): Promise<unknown> {
  const args = [...FETCH, "--depth=1", url.href, `${commit}:refs/fetched/${commit}`];
  const env = { GIT_ALLOW_PROTOCOL: "http:https" };
  const anonymously = (): Promise<string> => repository.git(args, { env });
  if (url.origin !== access.origin) return anonymously();
  // Git would send the header on to wherever a redirect leads.
  const signedIn = { env: { ...env, ...withHeader(url.href, access.authorization) } };
  return repository.git(["-c", "http.followRedirects=false", ...args], signedIn).catch(anonymously);
}

/** A repository on a server. `bring` fetches a commit, with the tags that point into what is then here. */
export function hostedUpstream(
  repository: Repository,
  url: string,
  access: Access,
  bring: (commit: string) => Promise<unknown>,
): Upstream<Repository> {
  const folder = (name: string): Promise<string> => mkdtemp(join(repository.dir, `${name}-`));
  return {
    remedies: { submodule: READABLE, lfs: "" },
    url: async () => url,
    history: (commit) => bring(commit).then(() => repository.git(LIST_TAGS)),
    async submodule(declared) {
      const address = webAddress(declared.url, url);
      if (!address) throw new Error("Its address is not that of a server.");
      const own = await Repository.create(await folder("submodule"), repository.env, repository.format);
      const inTurn = oneAtATime();
      const fetch = (commit: string): Promise<unknown> => inTurn(() => fetchSubmodule(own, address, access, commit));
      own.upstream = hostedUpstream(own, address.href, access, fetch);
      return own;
    },
    async lfsObjects(pointers, named) {
      const server = webAddress(named ?? `${url.replace(/(\.git)?$/, ".git")}/info/lfs`, url);
      if (!server) throw new Error("Their address is not that of a server.");
      const { origin, authorization } = access;
      return downloadObjects(server.href, pointers, await folder("lfs"), (to) =>
        Object.fromEntries(new URL(to).origin === origin ? [["authorization", authorization]] : []),
      );
    },
  };
}
