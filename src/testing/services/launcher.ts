import type { Pipes } from "../../workspace/sandbox/shell.ts";

export interface Launch {
  /** The relay's. The service stops when their input ends. */
  pipes: Pipes;
  seconds: number;
  /** The folder in which an earlier launch saved its data. With none, the data is made anew. */
  from?: string;
  /** An empty folder to save the data in. */
  into?: string;
}

/** One way to run a service. */
export interface Launcher {
  /** Such as "in a container". */
  how: string;
  /** Settles when nothing of the service is left. */
  run(launch: Launch): Promise<{ exitCode: number | null; output: string }>;
}
