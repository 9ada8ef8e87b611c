import { z } from "zod";

/** How the repository's own deployment workflow fared after the merge. `message` and `fix` are plain text. */
export const DeploymentEnd = z.object({
  result: z.enum(["succeeded", "failed", "not-started", "unknown"]),
  message: z.string(),
  fix: z.string().optional(),
  addresses: z.array(z.object({ environment: z.string(), url: z.string() })),
});
export type DeploymentEnd = z.infer<typeof DeploymentEnd>;

export interface Deployment {
  /** The right to dispatch, which only a refusal for the rate limit gives back. `after` is the id of the workflow's last run before it. */
  claim?: { workflow: string; nonce: string; after: number; at: string; writer: string };
  run?: { id: number; url: string };
  end?: DeploymentEnd;
}
