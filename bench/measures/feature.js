// The feature example, from the comment to the pull request.
import * as feature from "../../examples/feature/scenario.js";
import { summarise } from "../../test/demo/stage.js";
import { startCounting } from "../../test/support/counted.js";
import { play } from "../support/play.js";

export async function measure(built) {
  const stage = await play(built, feature);
  const { jobs, githubRequests } = summarise(stage);
  const gits = stage.jobs().flatMap(({ programs }) => programs.filter((program) => program === "git"));
  const { counts, files, env, close } = await startCounting();
  await play(built, { ...feature, files }, { env }).finally(close);
  return [
    { what: "One-task feature, jobs", value: jobs.length, most: 9 },
    { what: "One-task feature, cents", value: 100 * stage.model.dollars(), most: 4.5 },
    { what: "One-task feature, REST requests", value: githubRequests, most: 100 },
    { what: "One-task feature with a dependency, installs", value: counts.installs, most: 1 },
    { what: "One-task feature with a dependency, whole-suite runs", value: counts.wholeRuns, most: 2 },
    { what: "One-task feature, git processes", value: gits.length },
  ];
}
