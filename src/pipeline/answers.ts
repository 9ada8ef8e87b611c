import type { Answer } from "../domain/feedback.ts";
import { accepted, type State } from "./state.ts";

/** The answer to each item of feedback that has one, in every round so far. An answer never changes its round. */
export function answersOf(state: State): Answer[] {
  return state.feedback.flatMap(({ response, answeredAt: round, by, ...rest }): Answer[] => {
    if (!response || round === undefined) return [];
    const works = accepted(state, "work").filter(({ task }) => response.tasks.includes(task));
    const commits = works.flatMap((work) => work.commits.map(({ sha }) => sha));
    const said = { item: { ...rest, author: rest.author ?? by }, round, reply: response.reply };
    return [commits.length > 0 ? { ...said, outcome: "done", commits } : { ...said, outcome: "not-done" }];
  });
}
