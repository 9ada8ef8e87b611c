import { authorize, Refusal } from "../world.js";

export const gitRoutes = {
  "POST /git/commits"({ repository }, { actor, body: { message, tree, parents = [], ...identity } }) {
    authorize(actor, "contents", "write");
    const is = (type, sha) => /^[\da-f]{40}$/.test(sha) && repository.ask("cat-file", "-t", sha) === type;
    if (!is("tree", tree)) throw new Refusal(422, "Tree SHA does not exist");
    if (!parents.every((sha) => is("commit", sha)))
      throw new Refusal(422, "Parent SHA does not exist or is not a commit object");
    // GitHub signs only for a bot, and only if the request names nobody.
    const verified = actor.login.endsWith("[bot]") && Object.keys(identity).length === 0;
    const sha = repository.writeCommit({ tree, parents, message, by: actor.login, signed: verified });
    const verification = { verified, reason: verified ? "valid" : "unsigned" };
    const [name, email, date] = repository.git("log", "-1", "--format=%an%n%ae%n%aI", sha).split("\n");
    return { status: 201, body: { sha, message, author: { name, email, date }, tree: { sha: tree }, verification } };
  },

  "PATCH /git/refs/*ref"({ repository }, { actor, params, body: { sha, force = false } }) {
    authorize(actor, "contents", "write");
    const ref = `refs/${params.ref}`;
    if (ref.startsWith("refs/heads/")) throw new Error("The stand-in moves a branch only through git");
    const before = repository.refs().get(ref);
    if (!before) throw new Refusal(422, "Reference does not exist");
    if (repository.commitOf(sha) !== sha) throw new Refusal(422, "Object does not exist");
    if (!force && repository.ask("merge-base", before, sha) !== before)
      throw new Refusal(422, "Update is not a fast forward");
    repository.git("update-ref", ref, sha);
    return { body: { ref, object: { type: "commit", sha } } };
  },
};
