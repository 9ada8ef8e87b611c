import { changeLessons, MEMORY_REF, recallLessons } from "../../blackboard/memory.ts";
import { Problem } from "../../domain/errors/problem.ts";
import type { Lessons } from "../../domain/lessons.ts";
import { withoutLessons } from "../../pipeline/lessons.ts";
import { lessonsLines, notForgotten } from "../../report/sections/lessons.ts";
import { EXIT } from "../exit.ts";
import { UNSEEN } from "../user-repository.ts";
import type { Local } from "./local.ts";

const ORIGIN = "origin";
const COPY = "refs/dg/origin/memory";

/** Lists the lessons, less those that it is told to forget. Returns the exit code. */
export async function showLessons(local: Local, ids: string[]): Promise<number> {
  const shared = await onOrigin(local, ids);
  // Local runs read this clone's memory, which is otherwise its own.
  const lessons = await changeLessons(local.host.remote, (own) => shared ?? withoutLessons(own, ids));
  local.terminal.print(...lessonsLines(lessons, ids));
  return notForgotten(lessons, ids).length > 0 ? EXIT.usage : EXIT.done;
}

/** Lessons are learnt on GitHub, which only the user's own git can reach. Undefined if there is no memory there. */
async function onOrigin({ user, host: { remote } }: Local, ids: string[]): Promise<Lessons | undefined> {
  const git = async (...args: string[]): Promise<string> => {
    const { ok, out, error } = await user.git(...args);
    if (ok) return out;
    const message = `The lessons on ${ORIGIN} could not be ${args[0] === "push" ? "changed" : "read"}.`;
    throw new Problem("error", message, `Check that git can reach and push to ${ORIGIN}, and try again.`, error);
  };
  if (!(await git("remote")).split("\n").includes(ORIGIN) || !(await git("ls-remote", ORIGIN, MEMORY_REF)))
    return undefined;
  await git("fetch", ...UNSEEN, ORIGIN, `+${MEMORY_REF}:${COPY}`);
  if (ids.length === 0) return recallLessons(remote, COPY);
  const lessons = await changeLessons(remote, (known) => withoutLessons(known, ids), COPY);
  // Not forced, so it cannot cover a lesson that was learnt meanwhile.
  await git("push", "--no-follow-tags", "--no-recurse-submodules", ORIGIN, `${COPY}:${MEMORY_REF}`);
  return lessons;
}
