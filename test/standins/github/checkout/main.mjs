import { execFileSync } from "node:child_process";

const { env } = process;
const input = (name) => (env[`INPUT_${name.toUpperCase()}`] ?? "").trim();
const git = (...args) => execFileSync("git", args, { cwd: env.GITHUB_WORKSPACE, stdio: "inherit" });
const header = `Authorization: basic ${btoa(`x-access-token:${input("token")}`)}`;

git("init", "--quiet", "--initial-branch=checkout");
git("remote", "add", "origin", `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}`);
git("-c", `http.extraHeader=${header}`, "fetch", "--quiet", "--no-tags", "--depth=1", "origin", input("ref"));
if (input("sparse-checkout")) git("sparse-checkout", "set", "--cone", ...input("sparse-checkout").split("\n"));
git("checkout", "--quiet", "--detach", "FETCH_HEAD");
if (input("persist-credentials") !== "false") git("config", "http.extraHeader", header);
