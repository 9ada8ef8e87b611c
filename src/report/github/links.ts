import { BLACKBOARD, documentPath, FOLDERS } from "../../domain/folders.ts";
import type { Gate } from "../../domain/gate.ts";
import type { Citation } from "../../domain/outputs/answer.ts";
import { boardBranch, type State, workBranch } from "../../pipeline/state.ts";

const RENDERED = /\.(md|mdx|markdown|rst|adoc|asciidoc|org|rdoc|textile|pod|csv|tsv|ipynb|svg)$/i;

/** Addresses under a repository's own. */
export class Links {
  constructor(
    private readonly repositoryUrl: string,
    private readonly state: State,
    /** A commit of the board, for links that must outlive its branch. */
    private readonly commit?: string,
  ) {}

  get board(): string {
    return this.page("MASTER-INDEX.md");
  }

  get compare(): string {
    const base = this.state.base.branch.split("/").map(encodeURIComponent).join("/");
    return `${this.repositoryUrl}/compare/${base}...${workBranch(this.state.run)}?expand=1`;
  }

  ofCommit(sha: string): string {
    return `${this.repositoryUrl}/commit/${sha}`;
  }

  /** A permalink to lines of the run's head. GitHub shows the lines of a file that it renders only when told to. */
  lines({ file, line, lastLine }: Citation): string {
    const path = file.split("/").map(encodeURIComponent).join("/").replaceAll("(", "%28").replaceAll(")", "%29");
    const range = `L${line}${lastLine > line ? `-L${lastLine}` : ""}`;
    return `${this.repositoryUrl}/blob/${this.state.head}/${path}${RENDERED.test(file) ? "?plain=1" : ""}#${range}`;
  }

  report(gate: Gate): string {
    return this.page(`${FOLDERS[gate].folder}/${FOLDERS[gate].index}`);
  }

  document(step: string): string {
    return this.page(documentPath(step));
  }

  page(path: string): string {
    return `${this.repositoryUrl}/blob/${this.commit ?? boardBranch(this.state.run)}/${BLACKBOARD}/${path}`;
  }
}
