// A mock model on loopback. It speaks the four APIs that the clients use, and records what each sends.

import { once } from "node:events";
import http from "node:http";
import { text as readBody } from "node:stream/consumers";

const ANSWER = "Done.";

/** The text of a string, or of a list of parts, in any of the APIs. */
function textsOf(content) {
  if (typeof content === "string") return [content];
  return [content ?? []].flat().flatMap((part) => part.text ?? []);
}

/**
 * For each API: how to `read` a request, and the events that `answer` with text or with one tool call.
 * A request is read as `turns` of {role, text}, the texts of each tool call's `results`, and its `tools`.
 */
const APIS = {
  anthropic: {
    path: /\/messages$/,
    read: ({ messages, tools = [] }) => ({
      turns: messages.flatMap(({ role, content }) => textsOf(content).map((text) => ({ role, text }))),
      results: messages
        .flatMap(({ content }) => content)
        .filter((part) => part.type === "tool_result")
        .map((part) => textsOf(part.content)),
      tools,
    }),
    answer(call) {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const [block, delta] = call
        ? [
            { type: "tool_use", id: call.id, name: call.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
          ]
        : [
            { type: "text", text: "" },
            { type: "text_delta", text: ANSWER },
          ];
      return [
        { type: "message_start", message: { id: `msg_${crypto.randomUUID()}`, role: "assistant", model: "mock", content: [], usage } },
        { type: "content_block_start", index: 0, content_block: block },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
        { type: "message_stop" },
      ];
    },
  },
  gemini: {
    path: /:(streamG|g)enerateContent$/,
    read: ({ contents, tools = [] }) => ({
      turns: contents.flatMap(({ role, parts }) => textsOf(parts).map((text) => ({ role, text }))),
      results: contents
        .flatMap(({ parts }) => parts)
        .flatMap((part) => part.functionResponse ?? [])
        .map(({ response }) => [response.output ?? response.error]),
      tools: tools.flatMap((tool) => tool.functionDeclarations ?? []),
    }),
    answer(call) {
      const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: ANSWER };
      return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
    },
  },
  chat: {
    path: /\/chat\/completions$/,
    read: ({ messages, tools = [] }) => ({
      turns: messages
        .filter(({ role }) => role !== "tool")
        .flatMap(({ role, content }) => textsOf(content).map((text) => ({ role, text }))),
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => textsOf(content)),
      tools: tools.flatMap((tool) => tool.function ?? []),
    }),
    answer(call) {
      const chunk = (choice) => ({ id: "chat", object: "chat.completion.chunk", created: 1, model: "mock", choices: [{ index: 0, ...choice }] });
      const asked = call && { index: 0, id: call.id, type: "function", function: { name: call.name, arguments: JSON.stringify(call.input) } };
      return [
        chunk({ delta: { role: "assistant", ...(call ? { tool_calls: [asked] } : { content: ANSWER }) } }),
        { ...chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }), usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 } },
        "[DONE]",
      ];
    },
  },
  responses: {
    path: /\/responses$/,
    read: ({ input, tools = [] }) => ({
      turns: input.flatMap(({ role, content }) => textsOf(content).map((text) => ({ role, text }))),
      results: input.filter(({ type }) => type === "function_call_output").map(({ output }) => textsOf(output)),
      tools: tools.flatMap((tool) => tool.tools?.map(({ name }) => ({ name, namespace: tool.name })) ?? tool),
    }),
    answer(call) {
      const item = call
        ? { type: "function_call", call_id: call.id, name: call.name, namespace: call.namespace, arguments: JSON.stringify(call.input) }
        : { type: "message", role: "assistant", content: [{ type: "output_text", text: ANSWER }] };
      return [
        { type: "response.created", response: { id: "response" } },
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id: "response" } },
      ];
    },
  },
};

export class Model {
  /** Each request since the last `reset`: its whole `body`, and what an API's `read` gives. */
  requests = [];
  #calls = [];

  async listen() {
    this.server = http.createServer((request, response) => this.#serve(request, response)).listen(0, "127.0.0.1");
    await once(this.server, "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    return this;
  }

  /**
   * Forgets the requests. The model then makes these calls of {tool, input} in turn; `tool` is the end of a tool's name.
   * A function chooses the calls from the request.
   */
  reset(calls = []) {
    this.requests = [];
    this.#calls = calls;
  }

  /** The last request of the conversation. Requests with no tools only ask for a title or a summary. */
  get last() {
    return this.requests.findLast(({ tools }) => tools.length > 0);
  }

  close() {
    this.server.closeAllConnections();
    this.server.close();
  }

  async #serve(request, response) {
    const text = await readBody(request);
    const api = Object.values(APIS).find(({ path }) => path.test(request.url.split("?")[0]));
    if (!api) return response.writeHead(404).end();
    const body = JSON.parse(text);
    const read = api.read(body);
    this.requests.push({ body, ...read });

    const next = (Array.isArray(this.#calls) ? this.#calls : this.#calls(read))[read.results.length];
    const tool = next && read.tools.find(({ name }) => name?.endsWith(next.tool));
    const call = tool && { id: `call_${read.results.length}`, name: tool.name, namespace: tool.namespace, input: next.input };
    if (!body.stream && !request.url.includes("alt=sse")) return response.writeHead(400).end("only streams are mocked");
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (const event of api.answer(call)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  }
}
