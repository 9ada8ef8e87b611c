import { CLICK, type Click, recordApproval, retireButton } from "../../github/write/buttons.ts";
import { buttonFor } from "../../report/github/buttons.ts";
import { toApprove } from "../../report/sections/summary.ts";
import { giveCommand } from "../commands.ts";
import type { GitHubHost } from "../github/host.ts";
import { observe } from "../github/observe.ts";
import { inTurn } from "../github/turn.ts";
import { Run } from "../run/run.ts";

/** A button does what its command would, but only during the wait that it was made for. */
export async function handleClick(host: GitHubHost, click: Click, log: (line: string) => void): Promise<void> {
  const { github } = host;
  const { by, command: name } = click;
  if (!(await host.authority.canWrite(by))) return log(`${by} has no write access, so the button did nothing.`);
  const run = await inTurn(host, `the buttons of run ${click.run}`, async () => {
    const run = await Run.open(host, click.run);
    if (!run) return null;
    if (!run.state.end) await observe(host, run);
    const { state } = run;
    if (state.end || state.wait?.id !== click.wait) return retireButton(github, click, "Decided").then(() => run);
    if (buttonFor(state)?.identifier !== name) return run;
    await host.arm();
    const shown = toApprove(state);
    const at = new Date().toISOString();
    const id = name === "approve" ? await recordApproval(github, click, shown) : `${CLICK}${click.check.id}`;
    const command = name === "approve" ? { name, plan: shown.number } : { name };
    const answer = await giveCommand(host, run, { id, by, at, command });
    await retireButton(github, click, answer === "done" ? "Decided" : "The run had moved on, so nothing was done");
    return run;
  });
  await run?.flush();
}
