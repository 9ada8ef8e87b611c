import { expect, test } from "vitest";
import { nodeExecutor } from "../standins/github/index.js";
import { restFaults } from "../standins/github/published/rest.js";
import { FEW_MUTANTS } from "../support/local-run.js";
import { featureStage } from "../support/stage.js";

const OLDEST_SERVER = "ghes-3.17";

test("on an Enterprise Server a run asks only what that offers, and every link and address is the server's", async () => {
  const stage = await featureStage({ executor: nodeExecutor, files: FEW_MUTANTS });
  const { github } = stage;
  expect(github.apiUrl).toBe(`${github.serverUrl}/api/v3`);
  await stage.say("/dg run");
  const [pull] = github.pulls;
  const statuses = github.statuses(pull.head.sha);
  const authors = github.git("log", "--format=%ae%n%ce", `main..${pull.head.sha}`).trim().split("\n");
  await stage.say("/dg merge");
  expect(github.pulls[0].merged).toBe(true);

  const rest = github.requests.filter(({ path }) => path !== "/graphql");
  expect(
    rest.flatMap((call) => restFaults(call, undefined, OLDEST_SERVER).map((fault) => `${call.path}: ${fault}`)),
  ).toEqual([]);
  const posted = [pull.body, ...github.comments(1).map(({ body }) => body), ...statuses.map((each) => each.target_url)];
  const origins = posted.join("\n").match(/https?:\/\/[^/\s)]+/g);
  expect(new Set(origins)).toEqual(new Set([github.serverUrl]));
  expect(new Set(authors)).toEqual(new Set(["dev-genius.bot@users.noreply.127.0.0.1"]));
});
