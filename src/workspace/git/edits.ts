export interface Entry {
  mode: string;
  sha: string;
}

/** New content, with a mode unless it is a plain file; an object that is already stored; or null to delete a file or folder. */
export type Edit = string | Uint8Array | { mode: string; content: string | Uint8Array } | Entry | null;

/** What git would keep out of an index: an empty part, `.`, `..`, or `.git` in any spelling that Windows takes for it. */
const FORBIDDEN = /(^|\/)\.{0,2}(\/|$)|(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)|\0/i;

/** The input on which `git fast-import` stores the edited tree and prints its id. It moves no ref. */
export function importScript(tree: string | null, edits: [path: string, edit: Edit][]): Buffer {
  const allowed = edits.filter(([path]) => !FORBIDDEN.test(path));
  const parts = [
    // Data takes the line feed after it, which with no edits would be the one that ends the commit.
    "commit refs/edit\nmark :1\ncommitter <> 0 +0000\ndata 0\n\n",
    tree ? `M 040000 ${tree} ""\n` : "",
    // Removals go first, so that a folder can give way to a file.
    ...allowed.flatMap(([path, edit]) => (edit === null ? `D ${quoted(path)}\n` : [])),
    ...allowed.flatMap(([path, edit]) => (edit === null ? [] : modification(quoted(path), edit))),
    '\nls :1 ""\nreset refs/edit\n\ndone\n',
  ];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

function modification(path: string, edit: NonNullable<Edit>): (string | Uint8Array)[] {
  const file = typeof edit === "string" || edit instanceof Uint8Array ? { mode: "100644", content: edit } : edit;
  if ("sha" in file) return [`M ${file.mode} ${file.sha} ${path}\n`];
  return [`M ${file.mode} inline ${path}\ndata ${Buffer.byteLength(file.content)}\n`, file.content, "\n"];
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
