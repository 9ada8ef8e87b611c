import { randomUUID } from "node:crypto";
import { redCommitsOf } from "../../blackboard/work.ts";
import { reject, type StepResult } from "../../expert/step.ts";
import type { GitHub } from "../../github/client.ts";
import { createSignedCommit, demandsSignatures } from "../../github/write/signatures.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { runOfCommit } from "../../steps/shared/commits.ts";
import { signedOffAs } from "../../text/commits.ts";
import { records } from "../../workspace/git/git.ts";
import type { Remote } from "../../workspace/git/remote.ts";
import { refused, refusedForSecret, SecretRefused } from "./push-refusals.ts";

const scratchRef = (run: string, name: string): string => `refs/dg/signing/${run}/${name}`;

/**
 * Has GitHub make signed twins of local commits. Their trees go up by git, to a ref that no ruleset covers, so every
 * byte and mode is as it was judged. No branch moves here: the twins come back, and are pushed like any other commit.
 */
export class Signer {
  /** Whom GitHub makes the author, once a commit has shown that. */
  private author?: string;

  constructor(
    private readonly github: GitHub,
    private readonly remote: Remote,
  ) {}

  /** A rule on the base alone lets the work be pushed, and then keeps its pull request from being merged. */
  async isDemanded(work: string, base: string): Promise<boolean> {
    return (await demandsSignatures(this.github, base)) || demandsSignatures(this.github, work);
  }

  /** The twin of `head`. Commits that lead to one of `kept` stay as they are. */
  async sign(run: string, head: string, kept: string[]): Promise<string> {
    return (await this.twins(run, head, kept)).get(head) ?? head;
  }

  /** A step's result, naming the twins wherever it named its commits, so that the log never knows the others. */
  async signResult(state: State, result: StepResult, base: string): Promise<StepResult> {
    if (!result.head || result.ending.kind !== "pass") return result;
    try {
      const twins = await this.twins(state.run, result.head, [state.head, base]);
      const earlier = accepted(state, "work").flatMap(redCommitsOf);
      for (const red of redCommitsOf(result.output).filter((sha) => !earlier.includes(sha)))
        twins.set(red, await this.sign(state.run, red, []));
      return JSON.parse(JSON.stringify(result).replace(/\b[0-9a-f]{40}\b/g, (sha) => twins.get(sha) ?? sha));
    } catch (error) {
      if (error instanceof SecretRefused) return reject(error.message, [`${error.message} ${error.fix}`]);
      throw error;
    }
  }

  /** Removes what jobs of the run left when they died while signing. */
  async tidy(run: string): Promise<void> {
    const left = [...(await this.remote.refs(scratchRef(run, "*")))];
    if (left.length > 0) await this.remote.push(left.map(([ref, from]) => ({ ref, from, to: null })));
  }

  /** A DCO check wants the sign-off to name the author, who is now the owner of the token. */
  private async twin(tree: string, parents: string[], message: string): Promise<string> {
    const worded = (): string => (this.author && runOfCommit(message) ? signedOffAs(message, this.author) : message);
    const sent = worded();
    const { sha, author } = await createSignedCommit(this.github, { tree, parents, message: sent });
    this.author = author;
    return worded() === sent ? sha : (await createSignedCommit(this.github, { tree, parents, message: worded() })).sha;
  }

  private async twins(run: string, head: string, kept: string[]): Promise<Map<string, string>> {
    const { remote, github } = this;
    const twins = new Map<string, string>();
    const log = ["log", "--topo-order", "--reverse", "-z", "--format=%H %T %P%n%B", head, "--not", ...kept];
    const commits = records(await remote.repository.git(log));
    if (commits.length === 0) return twins;

    const ref = scratchRef(run, randomUUID());
    const sent = await remote.push([{ ref, from: null, to: head }]);
    if (sent.kind === "refused")
      throw refusedForSecret(sent.reason)
        ? new SecretRefused()
        : refused("Commits could not be sent to be signed.", sent.reason);
    let tip = head;
    try {
      for (const commit of commits) {
        const [ids = "", ...message] = commit.split("\n");
        const [sha = "", tree = "", ...own] = ids.trim().split(" ");
        const parents = own.map((parent) => twins.get(parent) ?? parent);
        twins.set(sha, await this.twin(tree, parents, message.join("\n")));
      }
      // A commit can be fetched only while a ref leads to it.
      const sha = `${twins.get(head)}`;
      await github.api.git.updateRef({ ...github.repo, ref: ref.slice("refs/".length), sha, force: true });
      tip = sha;
      await remote.fetchHistory(tip);
      return twins;
    } finally {
      await remote.push([{ ref, from: tip, to: null }]);
    }
  }
}
