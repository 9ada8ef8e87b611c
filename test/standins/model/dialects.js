// How each platform wraps the Messages API. `admit` gives the plain request's body, or throws the platform's refusal.
import { createHash, createHmac } from "node:crypto";
import { EventStreamCodec } from "@smithy/core/event-streams";
import { demand } from "./rules.js";

export const AWS = {
  id: "AKIADUMMY0123456789A",
  secret: "dummy/aws+secret0123456789",
  session: "dummy-session-012345",
};
export const AWS_REGION = "eu-west-1";
export const PROJECT = "dummy-project";
/** The key or token that every platform takes. */
export const TOKEN = "dummy-platform-token-0123456789";

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);
const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const hmac = (key, data) => createHmac("sha256", key).update(data).digest();
const hasToken = ({ headers }) => headers.authorization === `Bearer ${TOKEN}`;

function isSigned({ method, url, headers }, bytes) {
  const [, id, scope, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(headers.authorization) ??
    [];
  if (id !== AWS.id || !scope.endsWith(`/${AWS_REGION}/bedrock/aws4_request`)) return false;
  const path = url.split("/").map(encodeURIComponent).join("/");
  const lines = names.split(";").map((name) => `${name}:${headers[name]}\n`);
  const canonical = [method, path, "", lines.join(""), names, sha256(bytes)].join("\n");
  const key = scope.split("/").reduce(hmac, `AWS4${AWS.secret}`);
  const expected = hmac(key, ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical)].join("\n"));
  return signature === expected.toString("hex") && headers["x-amz-security-token"] === AWS.session;
}

/** Bedrock and Vertex take the model from the path and the version from the body. */
function unwrap(bytes, model) {
  const { anthropic_version: version, ...body } = JSON.parse(bytes);
  demand(version, "anthropic_version: Field required");
  demand(!("model" in body), "model: Extra inputs are not permitted");
  return { version, body: { ...body, model } };
}

const plain = ({ headers }, bytes) => ({ version: headers["anthropic-version"], body: JSON.parse(bytes) });

const SERVER_SENT = {
  contentType: "text/event-stream",
  frame: (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
};

export const DIALECTS = {
  anthropic: {
    ...SERVER_SENT,
    admit(request, bytes) {
      demand(request.url === "/v1/messages", "Not found", 404);
      demand(hasToken(request), "invalid bearer token", 401);
      return plain(request, bytes);
    },
    refusal: (_, message) => ({ type: "error", error: { message } }),
  },

  bedrock: {
    contentType: "application/vnd.amazon.eventstream",
    admit(request, bytes, { retention = "default" }) {
      const [, id] = /^\/model\/([^/]+)\/invoke-with-response-stream$/.exec(request.url) ?? [];
      demand(id, "Unknown operation", 404);
      demand(
        hasToken(request) || isSigned(request, bytes),
        "The security token included in the request is invalid.",
        403,
      );
      const [, model] = /^(?:global|eu)\.anthropic\.(.+)$/.exec(id) ?? [];
      demand(model, "The provided model identifier is invalid.");
      demand(
        model !== "claude-opus-5-6" || retention === "aws_review",
        `data retention mode '${retention}' is not available for this model`,
      );
      const { version, body } = unwrap(bytes, model);
      for (const name of ["stream", "cache_control"])
        demand(!(name in body), `${name}: Extra inputs are not permitted`);
      return { version, body: { ...body, stream: true } };
    },
    refusal: (_, message) => ({ message }),
    frame(event) {
      const [headers, payload] = event.error
        ? [{ ":message-type": "exception", ":exception-type": event.error.type }, { message: event.error.message }]
        : [
            { ":message-type": "event", ":event-type": "chunk" },
            { bytes: Buffer.from(JSON.stringify(event)).toString("base64") },
          ];
      const typed = Object.entries(headers).map(([name, value]) => [name, { type: "string", value }]);
      return codec.encode({ headers: Object.fromEntries(typed), body: Buffer.from(JSON.stringify(payload)) });
    },
  },

  vertex: {
    ...SERVER_SENT,
    admit(request, bytes) {
      const [, project, model] =
        /^\/v1\/projects\/(.+)\/locations\/[\w-]+\/publishers\/anthropic\/models\/(.+):streamRawPredict$/.exec(
          request.url,
        ) ?? [];
      demand(model, "Not found", 404);
      demand(hasToken(request), "Request had invalid authentication credentials.", 401);
      demand(project === PROJECT, `Permission denied on resource project ${project}.`, 403);
      return unwrap(bytes, model);
    },
    refusal: (code, message) => [{ error: { code, message } }],
  },

  foundry: {
    ...SERVER_SENT,
    admit(request, bytes) {
      demand(request.url === "/anthropic/v1/messages", "Resource not found", 404);
      demand(request.headers["x-api-key"] === TOKEN || hasToken(request), "Access denied: invalid key.", 401);
      return plain(request, bytes);
    },
    refusal: (code, message) => ({ error: { code: String(code), message } }),
  },
};
