import type { FeedbackItem } from "../../domain/feedback.ts";
import type { Attached } from "../../domain/material.ts";
import { visibleText } from "../../github/read/markdown/visible-text.ts";
import { gatherImages } from "../../github/read/material/images.ts";
import type { GivenCommand } from "../../pipeline/commands/index.ts";
import type { GitHubHost } from "./host.ts";

export interface Words {
  given: GivenCommand;
  /** Where it was given. */
  thread: number;
  pull?: number;
  feedback?: FeedbackItem[];
}

/** The images in a command's text and in the feedback that it takes up, if there are any. */
export async function attachedWith(
  { github, remote }: GitHubHost,
  { given: { command }, thread, pull = thread, feedback = [] }: Words,
  held?: Attached["images"],
): Promise<Attached | undefined> {
  const said = [
    { text: "text" in command ? visibleText(command.text) : "", thread },
    ...feedback.flatMap(({ kind, text }) => (kind === "ci" ? [] : { text, thread: pull })),
  ];
  const attached = await gatherImages(github, remote.repository, said, held);
  return attached.images.length + attached.omissions.length > 0 ? attached : undefined;
}
