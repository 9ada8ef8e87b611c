import { someText } from "./arguments.ts";
import type { Definition } from "./definition.ts";

export const answer: Definition<{ text: string }> = {
  syntax: "<text>",
  help: "Answer the open question",
  read: someText,
  openToAuthor: true,
  onReview: true,
  apply: ({ wait }, { text }, { by }) =>
    wait?.kind === "question" ? [{ type: "question.answered", by, text }] : { refusal: "no-question" },
  cli: { argument: ["<text...>"], verbatim: true },
};
