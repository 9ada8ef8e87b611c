import { readCustoms } from "../../src/conventions/commits/customs.ts";
import { Documents } from "../../src/conventions/documents.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { cleanEnv, git, tempDir } from "../support/repos.js";

export const documents = (files = {}) => new Documents(Object.keys(files), new Map(Object.entries(files)));

/** `count` commits, newest first, that take turns with the subjects. */
export function past(subjects, more = {}, count = 20) {
  const commit = { author: "maintainer <maintainer@example.test>", parents: 1, body: "", files: [], ...more };
  return Array.from({ length: count }, (_, index) => ({ ...commit, subject: subjects[index % subjects.length] }));
}

export async function customsOf(dir, settings = {}) {
  const remote = Remote.onDisk(await Repository.create(tempDir(), cleanEnv), dir);
  const base = git(dir, "rev-parse", "HEAD");
  await remote.fetchHistory(base);
  return readCustoms(remote.repository, base, settings);
}
