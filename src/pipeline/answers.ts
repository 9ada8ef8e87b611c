import { type Answer, isWritersWord } from "../domain/feedback.ts";
import type { Item, State } from "./state.ts";

/** The feedback of the round that is under way, answered or not. */
export function currentItems({ feedback }: State): Item[] {
  return feedback.filter(({ answeredAt }) => answeredAt === undefined);
}

export function openItems(state: State): Item[] {
  return currentItems(state).filter(({ answer }) => !answer);
}

export function untriedSuggestions(state: State): Item[] {
  return openItems(state).filter(({ suggestion, passedOn }) => suggestion && !passedOn);
}

/**
 * The head at which a writer last spoke in this round. What people had pushed by then may be just what they want changed.
 * A failed check asks for no such thing, except on a person's pull request, where all the work is theirs.
 */
export function headSpokenOf(state: State): string | undefined {
  return currentItems(state).findLast((item) => state.adopted || isWritersWord(item))?.arrival.head;
}

/** The answer to each item of feedback that has one, in every round so far. An answer never changes its round. */
export function answersOf(state: State): Answer[] {
  return state.feedback.flatMap(({ answer, answeredAt: round, by, commits, arrival, passedOn, ...rest }): Answer[] => {
    if (!answer || round === undefined) return [];
    const reply = answer.outcome === "not-the-change" ? `The change did not cause this. ${answer.reply}` : answer.reply;
    const said = { item: { ...rest, author: rest.author ?? by }, round, reply };
    if (commits.length === 0) return [{ ...said, outcome: "not-done" }];
    if (!state.adopted || state.adopted.branch) return [{ ...said, outcome: "done", commits }];
    const { adopted, offer: patch } = state;
    return [patch ? { ...said, outcome: "offered", head: adopted.head, patch } : { ...said, outcome: "not-done" }];
  });
}
