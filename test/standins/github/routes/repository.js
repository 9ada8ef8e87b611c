import { posix } from "node:path";
import { repositoryShape, userShape } from "../shapes.js";
import { authorize, can, notFound, Refusal } from "../world.js";

const RAW = /^application\/vnd\.github(\.v3)?\.raw/;
const INLINE_LIMIT = 1024 * 1024;

function folderOf({ repository }, commit, folder) {
  const entries = repository.entries(commit).filter(({ path }) => posix.relative(folder, posix.dirname(path)) === "");
  if (entries.length === 0) throw notFound();
  return entries.map(({ kind, sha, path }) => ({
    type: kind === "tree" ? "dir" : "file",
    name: posix.basename(path),
    path,
    sha,
  }));
}

export const repositoryRoutes = {
  "GET /"(world, { actor }) {
    const allows = (method) => world.mergeMethods.includes(method);
    const settings = {
      allow_merge_commit: allows("merge"),
      allow_squash_merge: allows("squash"),
      allow_rebase_merge: allows("rebase"),
    };
    const permissions = { admin: actor.role === "admin", push: can(actor, "contents", "write"), pull: true };
    return { body: { ...repositoryShape(world), permissions, ...(permissions.push && settings) } };
  },

  "GET /compare/*basehead"({ repository }, { actor, params, page }) {
    authorize(actor, "contents", "read");
    const [base, head] = params.basehead.split("...").map((ref) => repository.commitOf(ref));
    const common = base && head && repository.ask("merge-base", base, head);
    if (!common) throw notFound();
    const log = repository
      .git("log", "--reverse", "-z", "--format=%H%B", `${base}..${head}`)
      .split("\0")
      .filter(Boolean);
    const commits = page(log).map((entry) => ({
      sha: entry.slice(0, 40),
      commit: { message: entry.slice(40).trimEnd() },
    }));
    const changes = repository.git("diff-tree", "-r", "-z", common, head).matchAll(/(\w+) \w+\0([^\0]+)/g);
    const files = [...changes].slice(0, 300).map(([, sha, filename]) => ({
      sha,
      filename,
      patch: /^@@.*/ms.exec(repository.git("diff-tree", "-p", common, head, "--", filename))?.[0],
    }));
    return {
      body: {
        base_commit: { sha: base },
        merge_base_commit: { sha: common },
        total_commits: log.length,
        commits,
        files,
      },
    };
  },

  "GET /collaborators/:login/permission"(world, { params }) {
    const { login, role, access } = world.person(params.login);
    return { body: { permission: access, role_name: role === "none" ? "" : role, user: userShape(world, login) } };
  },

  "GET /contents/*path"(world, { actor, params: { path }, query: { ref = world.defaultBranch }, headers }) {
    authorize(actor, "contents", "read");
    const commit = world.repository.commitOf(ref);
    if (!commit) throw new Refusal(404, `No commit found for the ref ${ref}`);
    const file = world.repository.file(commit, path);
    if (!file) return { body: folderOf(world, commit, path) };
    if (RAW.test(headers.accept)) {
      return { body: file.bytes, headers: { "content-type": "application/vnd.github.raw; charset=utf-8" } };
    }
    const content =
      file.bytes.length > INLINE_LIMIT
        ? { encoding: "none", content: "" }
        : { encoding: "base64", content: file.bytes.toString("base64").replace(/.{1,60}/g, "$&\n") };
    const html_url = `${world.htmlUrl}/blob/${ref}/${path}`;
    const name = posix.basename(path);
    return { body: { type: "file", name, path, sha: file.sha, size: file.bytes.length, html_url, ...content } };
  },
};
