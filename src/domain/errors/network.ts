const BROKEN_CONNECTION =
  /^(?:ECONN\w+|EPIPE|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|EADDRNOTAVAIL|E(?:NET|HOST)(?:UNREACH|DOWN)|UND_ERR_(?:SOCKET|CLOSED|ABORTED|\w+_TIMEOUT|RES_CONTENT_LENGTH_MISMATCH)|ERR_STREAM_PREMATURE_CLOSE|ERR_HTTP2_(?:STREAM|SESSION|GOAWAY)_\w+|ERR_SSL_\w*BAD_RECORD_MAC|HPE_\w+)$/;

/** The error and all that it wraps, outermost first. */
export function causesOf(error: unknown): Error[] {
  if (!(error instanceof Error)) return [];
  const inner: unknown[] = error instanceof AggregateError ? error.errors : [error.cause];
  return [error, ...inner.flatMap(causesOf)];
}

/**
 * Whether a connection failed or ran out of time. `fetch` throws a TypeError for that, but also for a bad header, URL or
 * certificate, and so does any bug, so only the code beneath tells.
 */
export function isNetworkFailure(error: unknown): boolean {
  return causesOf(error).some(
    ({ name, code }: Error & { code?: unknown }) =>
      name === "AbortError" || name === "TimeoutError" || BROKEN_CONNECTION.test(`${code}`),
  );
}
