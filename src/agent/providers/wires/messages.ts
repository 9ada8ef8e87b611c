import type Anthropic from "@anthropic-ai/sdk";
import { APIError } from "@anthropic-ai/sdk/core/error";
import { ApiError, parseArguments, type Request, type Wire } from "./wire.ts";

export type Messages = Pick<Anthropic["messages"], "create" | "stream">;

/** An error event in a stream has a type and no status. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  rate_limit_error: 429,
  validationException: 400,
  throttlingException: 429,
};

/** Anthropic's Messages API, through any platform's client. */
export function messagesWire(messages: Messages): Wire {
  return {
    async send(request, sending, bill) {
      const inputs = new Map<number, string>();
      let counted = false;
      const reply = await messages
        .stream(paramsOf(request), sending)
        .on("streamEvent", (event, { usage }) => {
          counted ||= event.type === "message_delta";
          // The count of output tokens comes last, and hidden thinking is billed but never sent, so only the limit bounds it.
          bill(counted ? usage : { ...usage, output_tokens: request.maxTokens });
          if (event.type === "content_block_delta" && event.delta.type === "input_json_delta")
            inputs.set(event.index, (inputs.get(event.index) ?? "") + event.delta.partial_json);
        })
        .finalMessage()
        .catch(translate);
      // The SDK makes a valid-looking input of half of one.
      const isBroken = reply.stop_reason === "tool_use" && ![...inputs.values()].every(parseArguments);
      return isBroken ? { ...reply, stop_reason: "schema_enforcement_failed" } : reply;
    },
    // A request for no output, which the API does not stream.
    renew: async (request, sending) => (await messages.create(paramsOf(request), sending)).usage,
  };
}

function paramsOf({ id, effort, prompt, maxTokens }: Request) {
  return { model: id, max_tokens: maxTokens, output_config: { effort }, ...prompt };
}

function translate(error: unknown): never {
  if (!(error instanceof APIError)) throw error;
  const { apiMessage, errorCode, type, status, headers, requestID: requestId } = error as APIError;
  const said = apiMessage ?? undefined;
  // A limit that the customer set comes as a 400 with no code, and the others as a 429 that no wait ends.
  const isSpent = errorCode?.endsWith("spend_limit_reached") || said?.startsWith("You have reached your specified");
  const barred = isSpent ? "spend-limit" : errorCode === "organization_on_hold" ? "on-hold" : undefined;
  throw new ApiError({ said, status: status ?? STATUS_OF_TYPE[type ?? ""], barred, headers, requestId }, error);
}
