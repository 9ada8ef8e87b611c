// The feature example, from the comment to the pull request.
import * as feature from "../../examples/feature/scenario.js";
import { summarise } from "../../test/demo/stage.js";
import { play } from "../support/play.js";

export async function measure(built) {
  const stage = await play(built, feature);
  const { jobs, githubRequests } = summarise(stage);
  const gits = stage.jobs().flatMap(({ programs }) => programs.filter((program) => program === "git"));
  return [
    { what: "One-task feature, jobs", value: jobs.length, most: 11 },
    { what: "One-task feature, REST requests", value: githubRequests, most: 100 },
    { what: "One-task feature, git processes", value: gits.length },
  ];
}
