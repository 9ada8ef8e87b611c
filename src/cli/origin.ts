import { execa } from "execa";
import type { GitHubAccess } from "../github/client.ts";
import type { UserRepository } from "./user-repository.ts";

/** The repository that the remote `origin` names. */
export interface Origin extends Omit<GitHubAccess, "token"> {
  url: string;
  isEnterpriseServer: boolean;
  /** The variable that holds the token for this host. */
  tokenName: string;
  token: string | undefined;
}

export function githubTokens(): (string | undefined)[] {
  const { GITHUB_TOKEN, GH_TOKEN, GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN } = process.env;
  return [GITHUB_TOKEN, GH_TOKEN, GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN];
}

/** People with two accounts name the host by an alias from their SSH settings. */
async function sshHost(alias: string): Promise<string> {
  const { stdout } = await execa("ssh", ["-G", "--", alias], { reject: false, stdin: "ignore" });
  return /^hostname (\S+)$/m.exec(stdout ?? "")?.[1] ?? alias;
}

/** Null when there is no such remote, or it is a folder. */
export async function findOrigin(user: UserRepository): Promise<Origin | null> {
  const address = (await user.git("config", "--get", "remote.origin.url")).out;
  const url = URL.parse(address.replace(/^([^/:]+):(?!\/\/)/, "ssh://$1/"));
  const [, owner, repo] = /^\/+([^/]+)\/([^/]+?)(?:\.git)?\/?$/.exec(url?.pathname ?? "") ?? [];
  if (!url?.hostname || !owner || !repo) return null;
  const web = url.protocol.startsWith("http") ? url : new URL(`https://${await sshHost(url.hostname)}`);
  const cloud = /^(?:www\.|ssh\.)?(github\.com|[^.]+\.ghe\.com)$/.exec(web.hostname)?.[1];
  const serverUrl = cloud ? `https://${cloud}` : web.origin;
  const named = process.env.GITHUB_API_URL?.replace(/\/+$/, "");
  // As with gh, a token for GitHub's own hosts goes to no other, unless the person has named its API.
  const takesOwnToken = Boolean(cloud || named);
  const apiUrl = named || (cloud ? `https://api.${cloud}` : `${serverUrl}/api/v3`);
  return {
    serverUrl,
    apiUrl,
    owner,
    repo,
    url: `${serverUrl}/${owner}/${repo}`,
    isEnterpriseServer: apiUrl.endsWith("/api/v3"),
    tokenName: takesOwnToken ? "GITHUB_TOKEN" : "GH_ENTERPRISE_TOKEN",
    token: githubTokens()
      .slice(takesOwnToken ? 0 : 2, cloud ? 2 : 4)
      .map((token) => token?.trim())
      .find(Boolean),
  };
}
