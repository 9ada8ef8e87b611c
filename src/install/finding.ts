import { Problem } from "../domain/errors/problem.ts";
import { statusOf } from "../github/client.ts";

/** What one check found. */
export type Finding =
  { state: "ok"; text: string } | { state: "failed" | "not checked"; text: string; fix: string; detail?: string };

export const ok = (text: string): Finding => ({ state: "ok", text });
export const failed = (text: string, fix: string, detail?: string): Finding => ({ state: "failed", text, fix, detail });
export const notChecked = (text: string, fix = ""): Finding => ({ state: "not checked", text, fix });
export const findingOf = ({ message, fix, detail }: Problem): Finding => failed(message, fix, detail);

/** A Problem is a failed check. A refusal by GitHub says nothing about what was asked for. */
export async function attempt(check: () => Promise<Finding>, byHand = "Try again."): Promise<Finding> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof Problem) return findingOf(error);
    if (statusOf(error) === undefined) throw error;
    return notChecked(`GitHub would not say: ${reasonOf(error)}.`, byHand);
  }
}

/** GitHub's own words, less the link to its manual. */
export function reasonOf(error: unknown): string {
  return (error as Error).message.replace(/\.?( - https:\S+)?$/, "");
}
