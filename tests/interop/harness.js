// What the checks share: a scratch copy of the fixture library, servers on loopback, and clients.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

export const HERE = import.meta.dirname;
export const CUEDECK = process.env.CUEDECK ?? path.join(HERE, "../../target/debug/cuedeck");
/** The revision that a client of each era ends up with. */
export const ERAS = { legacy: "2025-11-25", modern: "2026-07-28" };

/** A library and its state folder, which go when the test does. */
export class Site {
  constructor(test, source = path.join(HERE, "library")) {
    this.test = test;
    this.root = fs.mkdtempSync(path.join(os.tmpdir(), "cuedeck-"));
    this.library = path.join(this.root, "project", "prompts");
    this.state = path.join(this.root, "state");
    this.flags = ["--dir", this.library, "--state-dir", this.state];
    this.children = [];
    fs.cpSync(source, this.library, { recursive: true });
    test.after(async () => {
      await Promise.all(this.children.map(stop));
      fs.rmSync(this.root, { recursive: true });
    });
  }

  /** Saves by rename, as editors do, so that no half-written file is ever there. */
  write(name, text) {
    const draft = path.join(this.root, "draft");
    fs.writeFileSync(draft, text);
    fs.renameSync(draft, path.join(this.library, name));
  }

  key(name, ...flags) {
    const words = ["key", "add", name, ...flags, ...this.flags];
    return execFileSync(CUEDECK, words, { encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Starts a program whose stderr goes to a file; `log()` reads that. */
  start(program, words) {
    const file = path.join(this.root, `stderr-${this.children.length}`);
    const child = spawn(program, words, { stdio: ["ignore", "ignore", fs.openSync(file, "w")] });
    this.children.push(child);
    return Object.assign(child, { log: () => fs.readFileSync(file, "utf8") });
  }

  /** Starts `cuedeck serve --http`, and gives its process, with its `url`. */
  async serve(flags = [], port = 0) {
    const server = this.start(CUEDECK, ["serve", "--http", `127.0.0.1:${port}`, ...flags, ...this.flags]);
    server.url = await until(() => {
      assert.equal(server.exitCode, null, server.log());
      return server.log().match(/http:\S+\/mcp/)?.[0];
    });
    return server;
  }
}

/** Sends SIGTERM, and gives the exit code. */
export async function stop(child) {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill("SIGTERM");
    await once(child, "exit");
  }
  return child.exitCode;
}

/** Waits until `probe` gives something. */
export async function until(probe) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(10)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`gave up waiting for ${probe}`);
}

export async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

export function overHttp(url, secret) {
  const headers = secret ? { Authorization: `Bearer ${secret}` } : {};
  return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
}

/** An official SDK client, whose `notices` counts the list changes that it has heard of. */
export async function connect(test, era, transport) {
  const client = new Client(
    { name: `interop-${era}`, version: "1" },
    {
      versionNegotiation: { mode: era === "legacy" ? "legacy" : "auto" },
      listChanged: { prompts: { autoRefresh: false, debounceMs: 0, onChanged: () => client.notices++ } },
    },
  );
  client.notices = 0;
  test.after(() => client.close());
  await client.connect(transport);
  assert.equal(client.getNegotiatedProtocolVersion(), ERAS[era]);
  return client;
}

/** Adds the prompt `fresh` to each site, and changes it until `client` is told: its stream may open late. */
export async function changeUntilNoticed(client, sites) {
  let version = 0;
  const change = () => {
    version++;
    for (const site of sites) site.write("fresh.yaml", `description: Take ${version}.\naccess: public\nbody: Fresh.\n`);
  };
  change();
  const again = setInterval(change, 1000);
  await until(() => client.notices > 0).finally(() => clearInterval(again));
}

export async function names(client) {
  return (await client.listPrompts()).prompts.map((prompt) => prompt.name);
}

export async function text(client, name, values = {}) {
  return (await client.getPrompt({ name, arguments: values })).messages[0].content.text;
}

/** A bare request, for where an SDK's retries would hide a lost answer. */
export function request(era, method, params, secret) {
  const headers = {
    "Content-Type": "application/json",
    Accept: "application/json, text/event-stream",
    "MCP-Protocol-Version": ERAS[era],
    ...(secret && { Authorization: `Bearer ${secret}` }),
  };
  let _meta;
  if (era === "modern") {
    Object.assign(headers, { "Mcp-Method": method }, params.name && { "Mcp-Name": params.name });
    _meta = { "io.modelcontextprotocol/protocolVersion": ERAS[era], "io.modelcontextprotocol/clientCapabilities": {} };
  }
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } });
  return { method: "POST", headers, body };
}
