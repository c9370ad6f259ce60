// The official clients, in both eras and on both transports: the TypeScript and Python SDKs, and the Inspector.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { changeUntilNoticed, connect, CUEDECK, ERAS, HERE, names, overHttp, Site, text } from "./harness.js";

const PYTHON = process.env.PYTHON ?? "python3";
const RUN = { encoding: "utf8", timeout: 60_000, stdio: "pipe" };

/** How to reach the library as an editor: a command, or a URL and a key. */
async function reach(site, transport) {
  if (transport === "stdio") return { command: CUEDECK, args: ["serve", "--group", "editors", ...site.flags] };
  return { key: site.key("editor", "--group", "editors"), url: (await site.serve()).url };
}

for (const era of Object.keys(ERAS)) {
  for (const transport of ["stdio", "http"]) {
    test(`TypeScript SDK, ${era}, ${transport}`, async (t) => {
      const site = new Site(t);
      const target = await reach(site, transport);
      const link = target.url ? overHttp(target.url, target.key) : new StdioClientTransport({ ...target, stderr: "ignore" });
      const client = await connect(t, era, link);

      const listed = await names(client);
      assert.ok(listed.includes("whoami") && !listed.includes("audit"), `${listed}`);
      assert.equal(await text(client, "greet", { who: "Ada" }), "Write a friendly greeting for Ada.");
      assert.equal(await text(client, "whoami"), "authenticated in [editors]");
      await assert.rejects(text(client, "audit"), { code: -32602 });
      const ref = { type: "ref/prompt", name: "greet" };
      const { completion } = await client.complete({ ref, argument: { name: "tone", value: "fo" } });
      assert.deepEqual(completion.values, ["formal"]);

      await changeUntilNoticed(client, [site]);
      assert.ok((await names(client)).includes("fresh"));
      await client.close();
    });

    test(`Python SDK, ${era}, ${transport}`, async (t) => {
      const site = new Site(t);
      const target = JSON.stringify(await reach(site, transport));
      const revision = execFileSync(PYTHON, [path.join(HERE, "python_sdk.py"), era, site.library, target], RUN);
      assert.equal(revision.trim(), ERAS[era]);
    });

    test(`Inspector, ${era}, ${transport}`, async (t) => {
      const site = new Site(t);
      const { url, key, ...command } = await reach(site, transport);
      const config = path.join(site.root, "inspector.json");
      const entry = url ? { type: "http", url, headers: { Authorization: `Bearer ${key}` } } : command;
      fs.writeFileSync(config, JSON.stringify({ mcpServers: { cuedeck: entry } }));
      const words = ["--cli", "--config", config, "--server", "cuedeck", "--protocol-era", era];
      words.push("--method", "prompts/get", "--prompt-name", "greet", "--prompt-args", "who=Ada");
      const env = { ...process.env, HOME: site.root, MCP_INSPECTOR_SECRET_STORE: "memory" };
      const fetched = execFileSync(path.join(HERE, "node_modules/.bin/mcp-inspector"), words, { ...RUN, env });
      const rendered = execFileSync(CUEDECK, ["render", "greet", "who=Ada", "--json", ...site.flags], RUN);
      assert.deepEqual(JSON.parse(fetched).messages, JSON.parse(rendered).messages);
    });
  }
}
