import { expect, test } from "vitest";
import { adoptionStart } from "../../src/coordinator/github/adopt.ts";
import { Run } from "../../src/coordinator/run/run.ts";
import { Authority } from "../../src/github/read/commands/authority.ts";
import { triggerInReview } from "../../src/github/read/commands/missed.ts";
import { answersOf } from "../../src/pipeline/answers.ts";
import { liveUnits } from "../../src/pipeline/state.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { Secrets } from "../../src/workspace/secrets.ts";
import { everyScope } from "../standins/github/world.js";
import { CLAIM, done, flowFor, OUTPUTS, passing, START } from "../support/histories.js";
import { cleanEnv, tempDir } from "../support/repos.js";
import { withPull } from "./connect.js";

test("a review that was pending while a fork was pushed to does not ask for the newer head", async () => {
  const { server, github, sha } = await withPull({ fork: true });
  const remote = { repository: await Repository.create(tempDir(), cleanEnv) };
  const host = { github, remote, authority: new Authority(github) };
  const submit = async (fields, text = "Rename it") => {
    const { id, submitted_at: at } = server.review(2, "maintainer", { body: "/dg fix", ...fields });
    const given = { id: `review-${id}`, by: "maintainer", at, command: { name: "fix", text } };
    return (await adoptionStart(host, await triggerInReview(github, 2, given.id), given)).start.head;
  };
  const pendingSince = server.review(2, "maintainer", { body: "LGTM" }).submitted_at;
  server.advance(60);
  const head = server.commitInFork(2, { "b.js": "1\n" });
  server.advance(60);

  await expect(submit({ commit_id: sha })).rejects.toThrow("Nothing was run");
  await expect(submit({ pendingSince })).rejects.toThrow("Nothing was run");
  expect([await submit({}), await submit({ commit_id: sha }, `${head} Rename it`)]).toEqual([head, head]);
});

test("work that a person's branch refuses is offered, and the run goes on", async () => {
  const { server, sha: theirs, branch } = await withPull();
  server.refusePushes(branch);
  const repository = await Repository.create(tempDir(), cleanEnv);
  const url = `${server.serverUrl}/${server.owner}/${server.name}.git`;
  const remote = Remote.overHttp(repository, url, server.jobToken(everyScope("write")));
  await remote.fetchHistory(theirs);
  const host = { remote, secrets: new Secrets([]), settings: async () => parseSettings(null), job: { id: "1" } };
  const adopted = { pull: { id: 2, url: "u" }, head: theirs, branch };
  const revision = { run: "fix-2-1", flow: "revision", definition: flowFor("revision"), head: theirs, adopted };
  const item = { id: "FB-1", kind: "text", title: "From maintainer", text: "Renew it" };
  const run = await Run.create(host, { ...START, ...revision, base: { branch: "main", sha: theirs } }, [
    { type: "feedback.received", by: "maintainer", items: [item] },
  ]);
  const pass = (output, head, heard) => {
    const attempt = liveUnits(run.state)[0].live.id;
    return run.record(() => [
      { ...CLAIM, attempt },
      { ...passing(attempt, output, head), heard },
    ]);
  };
  await pass(OUTPUTS.scan);
  const head = await repository.commit(await repository.edit(theirs, [["a.js", "new\n"]]), theirs, "Renew");
  await pass(undefined, head, { answers: [done(item)] });
  await run.catchUp();

  expect([run.state.wait, run.state.head, server.git("rev-parse", branch)]).toEqual([undefined, head, theirs]);
  expect(answersOf(run.state)).toMatchObject([
    { outcome: "offered", head: theirs, patch: expect.stringContaining("-3\n+new") },
  ]);
});
