// The same prompt server on the official TypeScript SDK, by its fastest (low-level) API.
// Use: node server.js stdio DIR | node server.js http DIR PORT
import fs from "node:fs";
import http from "node:http";
import * as yaml from "js-yaml";
import nunjucks from "nunjucks";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { GetPromptRequestSchema, ListPromptsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

/**
 * @typedef {{ name: string, description: string, required: boolean }} Argument
 * @typedef {{ name: string, description: string, arguments: Argument[], body: string, template?: nunjucks.Template }} Definition
 */

const [mode, dir, port] = process.argv.slice(2);
const templates = new nunjucks.Environment(null, { autoescape: false });
const files = fs.readdirSync(dir).filter((file) => file.endsWith(".yaml"));
const loaded = files.map((file) => /** @type {Definition} */ (yaml.load(fs.readFileSync(`${dir}/${file}`, "utf8"))));
const definitions = new Map(loaded.map((d) => [d.name, d]));
const prompts = loaded.map((d) => ({ name: d.name, description: d.description, arguments: d.arguments }));
const options = { capabilities: { prompts: {} }, jsonSchemaValidator: new AjvJsonSchemaValidator() };

/** @param {import("@modelcontextprotocol/sdk/types.js").GetPromptRequest} request */
function getPrompt({ params }) {
  const definition = definitions.get(params.name);
  const args = params.arguments ?? {};
  if (!definition) throw new Error("unknown prompt");
  if (definition.arguments.some((a) => a.required && !(a.name in args))) throw new Error("missing argument");
  definition.template ??= nunjucks.compile(definition.body, templates);
  const content = { type: "text", text: definition.template.render({ args }) };
  return { description: definition.description, messages: [{ role: "user", content }] };
}

function newServer() {
  const server = new Server({ name: "peer", version: "0" }, options);
  server.setRequestHandler(ListPromptsRequestSchema, () => ({ prompts }));
  server.setRequestHandler(GetPromptRequestSchema, getPrompt);
  return server;
}

if (mode === "stdio") {
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  await newServer().connect(new StdioServerTransport());
} else {
  const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
  /** @type {(request: http.IncomingMessage, response: http.ServerResponse, body: unknown) => Promise<void>} */
  const answer = async (request, response, body) => {
    const server = newServer();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.on("close", () => server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, body);
  };
  http
    .createServer((request, response) => {
      /** @type {Buffer[]} */
      const chunks = [];
      request.on("data", (chunk) => chunks.push(chunk));
      request.on("end", () => answer(request, response, chunks.length ? JSON.parse(`${Buffer.concat(chunks)}`) : undefined));
    })
    .listen(Number(port), "127.0.0.1");
}
