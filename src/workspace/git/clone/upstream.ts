/** Names the content of a Git LFS file. */
export interface Pointer {
  oid: string;
  size: number;
}

/** A submodule, as `.gitmodules` declares it. */
export interface Declared {
  name: string;
  path: string;
  url: string;
}

/** What lists tags for `Upstream.history`: a line for each, with its object and what that points to. */
export const LIST_TAGS = ["for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", "refs/tags"];

/** The most commits that a checkout has behind it. */
export const HISTORY_DEPTH = 2000;

/** Where a repository's commits come from, and with them all that a clone has besides. What cannot be had is thrown. */
export interface Upstream<Store> {
  /** It holds no credential. */
  url(): Promise<string | undefined>;
  /** Brings a commit and what there is of its history. Returns the output of `LIST_TAGS`. */
  history(commit: string): Promise<string>;
  /** A private repository for a submodule, with an upstream of its own. */
  submodule(declared: Declared): Promise<Store>;
  /** The file that holds each object, by its id, of those that can be had. `server` is the one in `.lfsconfig`. */
  lfsObjects(pointers: Pointer[], server?: string): Promise<Map<string, string>>;
  /** What a person does about a part that is missing. */
  remedies: { submodule: string; lfs: string };
}
