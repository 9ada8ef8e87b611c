import { posix } from "node:path";
import { repositoryShape, userShape } from "../shapes.js";
import { authorize, notFound, Refusal } from "../world.js";

const RAW = /^application\/vnd\.github(\.v3)?\.raw/;
const INLINE_LIMIT = 1024 * 1024;

export const repositoryRoutes = {
  "GET /": (world) => ({ body: repositoryShape(world) }),

  "GET /collaborators/:login/permission"(world, { params }) {
    const { login, role, access } = world.person(params.login);
    return { body: { permission: access, role_name: role === "none" ? "" : role, user: userShape(world, login) } };
  },

  "GET /contents/*path"(world, { actor, params: { path }, query: { ref = world.defaultBranch }, headers }) {
    authorize(actor, "contents", "read");
    const commit = world.repository.commitOf(ref);
    if (!commit) throw new Refusal(404, `No commit found for the ref ${ref}`);
    const file = world.repository.file(commit, path);
    if (!file) throw notFound();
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
