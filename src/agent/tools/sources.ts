import { stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { foundNothing, GitError, records } from "../../workspace/git/git.ts";
import { type Repository, SYMLINK_MODE } from "../../workspace/git/repository.ts";
import { ToolError } from "../tool.ts";
import { asText, locate, readText, withinLimit } from "./files.ts";

/** Where the reading tools find files. Paths are from the root, which is the empty one. */
export interface Source {
  /** The real path of something that exists inside the root. */
  find(given: string): Promise<string>;
  read(path: string): Promise<Buffer>;
  /** The files at or under a path, less ignored ones unless the path itself is ignored. */
  list(path: string): Promise<string[]>;
  /** What `git grep` prints for the same files. */
  grep(flags: string[], paths: string[]): Promise<string>;
  /** What it prints before each path. */
  prefix: string;
}

const SECONDS = 20;

/** The git directory is ours, so no hook, filter or setting of the folder's applies. Git follows no symlink. */
function gitIn(repository: Repository, root?: string): (args: string[], input?: string) => Promise<string> {
  const tree: Record<string, string> = root
    ? { GIT_WORK_TREE: root, GIT_INDEX_FILE: join(repository.dir, "no-index") }
    : {};
  return (args, input) => {
    // Matching by characters is slower than by bytes.
    const LC_ALL = /\P{ASCII}/u.test(args.join("")) ? "C.UTF-8" : "C";
    return repository.git(args, { env: { ...tree, LC_ALL }, cwd: root, input, seconds: SECONDS }).catch((error) => {
      if (foundNothing(error)) return "";
      if (!(error instanceof GitError)) throw error;
      const why = error.exitCode === null ? `It took over ${SECONDS} seconds` : error.stderr.trim().slice(-300);
      throw new ToolError(`${why}. Narrow the path or simplify the pattern, and escape what is meant literally.`);
    });
  };
}

const specs = (paths: string[]): string[] => ["--", ...paths.filter(Boolean)];

/** A folder as it stands, in which untrusted code may have run. */
export function folderSource(repository: Repository, root: string): Source {
  const git = gitIn(repository, root);
  const others = ["ls-files", "-z", "--others", "--exclude-standard"];
  const ignoresAny = async (paths: string[]): Promise<boolean> => {
    const input = paths.map((path) => path && `./${path}\0`).join("");
    const check = ["--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin"];
    return input !== "" && (await git(check, input)) !== "";
  };
  return {
    prefix: "",
    async find(given) {
      const { absolute, path } = await locate(root, given);
      await stat(absolute);
      return path;
    },
    read: (path) => readText({ absolute: join(root, path), path }),
    async list(path) {
      if (!(await stat(join(root, path))).isDirectory()) return [path];
      const files = records(await git([...others, ...specs([path])])).filter((file) => file !== `${path}/`);
      if (files.length > 0) return files;
      // An ignored folder, or a submodule, is listed as a tree of its own.
      return records(await gitIn(repository, join(root, path))(others)).map((file) => posix.join(path, file));
    },
    async grep(flags, paths) {
      const ignoring = (await ignoresAny(paths)) ? [] : ["--exclude-standard"];
      return git(["grep", "--no-index", ...ignoring, ...flags, ...specs(paths)]);
    },
  };
}

/** A commit, read from git's objects with no checkout. */
export function commitSource(repository: Repository, commit: string): Source {
  async function list(path: string): Promise<string[]> {
    const all = [...(await repository.files(commit)).keys()];
    return all.filter((file) => !path || file === path || file.startsWith(`${path}/`));
  }
  return {
    prefix: `${commit}:`,
    list,
    async find(given) {
      const path = posix.join(".", given, ".").replace(/^\.$/, "");
      if (/^\.\.(\/|$)/.test(path) || given.startsWith("/")) throw new ToolError(`${given} is outside the repository.`);
      if (!path || (await repository.files(commit)).has(path) || (await list(path)).length > 0) return path;
      throw new ToolError(`${given}: no such file or directory.`);
    },
    async read(path) {
      const entry = (await repository.files(commit)).get(path);
      if (!entry) throw new ToolError(`${path || "."} is a folder. Use list_files.`);
      const bytes = Buffer.concat(await repository.git.contents([entry.sha]));
      withinLimit(path, bytes.length);
      if (entry.mode !== SYMLINK_MODE) return asText(path, bytes);
      throw new ToolError(`${path} is a symlink to ${posix.join(posix.dirname(path), `${bytes}`)}. Read that.`);
    },
    grep: (flags, paths) => gitIn(repository)(["grep", ...flags, commit, ...specs(paths)]),
  };
}
