import type { Rejection } from "../../domain/gate.ts";
import { firstLine } from "../../text/wording.ts";

/** Why a gate says no. A person may waive one that has an id. */
export type Reason = string | { id?: string; text: string };

export function waivableId(reason: Reason): string | undefined {
  return typeof reason === "string" ? undefined : reason.id;
}

/** As people and experts read it. */
export function worded(reason: Reason): string {
  if (typeof reason === "string") return reason;
  return reason.id ? `[${reason.id}] ${reason.text}` : reason.text;
}

/** The reasons as a verdict holds them. */
export function stated(reasons: Reason[]): Pick<Rejection, "reasons" | "findings"> {
  const findings = reasons.flatMap((reason) =>
    typeof reason !== "string" && reason.id ? { id: reason.id, title: firstLine(reason.text) } : [],
  );
  return { reasons: reasons.map(worded), ...(findings.length > 0 && { findings }) };
}
