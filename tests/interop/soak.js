// 1,000 open notice streams and a minute of load, while files change: no wrong reply, and flat memory. Linux only.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { ERAS, request, Site, until } from "./harness.js";

const STREAMS = 1000;
const SECONDS = 60;
const eraOf = (number) => (number % 2 ? "modern" : "legacy");

/** Opens a stream, whose `notices` counts what it hears. */
async function listen(t, url, era, key) {
  const { method, headers, body } = request(era, "subscriptions/listen", { notifications: { promptsListChanged: true } }, key);
  const isModern = era === "modern";
  const sent = http.request(url, { method: isModern ? method : "GET", headers, agent: false }).end(isModern ? body : undefined);
  const [reply] = await once(sent, "response");
  assert.equal(reply.statusCode, 200);
  t.after(() => sent.destroy());
  const stream = { key, notices: 0, open: true };
  reply.on("data", (chunk) => (stream.notices += `${chunk}`.split("prompts/list_changed").length - 1));
  reply.on("close", () => (stream.open = false)).on("error", () => {});
  return stream;
}

const megabytes = (pid) => fs.readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1] / 1024;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

test(`${STREAMS} streams and ${SECONDS} s of load at ${Object.values(ERAS).join(" and ")}`, async (t) => {
  const site = new Site(t);
  // The public prompt's text changes, which leaves the list alone. The closed one's listing changes.
  let version = 0;
  const save = () => {
    const body = `${version} {{ persona }} {{ args.mark }} ${version}`;
    site.write("moving.yaml", `description: Moves.\naccess: public\narguments: [{name: mark}]\nbody: "${body}"\n`);
    site.write("closed.yaml", `description: Version ${version}.\naccess: admin\nbody: Closed.\n`);
  };
  save();
  const key = site.key("owner", "--as", "admin");
  const server = await site.serve();
  const streams = [];
  for (let number = 0; number < STREAMS; number++) {
    streams.push(await listen(t, server.url, eraOf(number), number % 4 < 2 ? key : undefined));
  }

  const end = Date.now() + SECONDS * 1000;
  const call = async (...parts) => (await fetch(server.url, request(...parts))).json();
  let answered = 0;
  const load = async (era, secret) => {
    for (let seen = 0; Date.now() < end; answered += 3) {
      const mark = `m${answered}`;
      const moving = await call(era, "prompts/get", { name: "moving", arguments: { mark } }, secret);
      const words = moving.result.messages[0].content.text.split(" ");
      assert.deepEqual(words, [words[0], secret ? "admin" : "public", mark, words[0]]);
      assert.ok(seen <= Number(words[0]) && Number(words[0]) <= version, "a reply went back in time");
      seen = Number(words[0]);
      const closed = await call(era, "prompts/get", { name: "closed" }, secret);
      assert.equal(closed.error?.code, secret ? undefined : -32602);
      const { result } = await call(era, "prompts/list", {}, secret);
      assert.equal(result.prompts.some(({ name }) => name === "closed"), Boolean(secret));
    }
  };
  const memory = [];
  const change = async () => {
    while (Date.now() < end) {
      version++;
      save();
      await sleep(250);
      memory.push(megabytes(server.pid));
    }
  };
  await Promise.all([change(), ...Array.from({ length: 8 }, (_, number) => load(eraOf(number), number < 4 ? key : undefined))]);

  const [owners, strangers] = [streams.filter((s) => s.key), streams.filter((s) => !s.key)];
  await until(() => owners.every((stream) => stream.notices >= SECONDS / 2));
  assert.ok(streams.every((stream) => stream.open));
  assert.ok(strangers.every((stream) => stream.notices === 0));
  const quarter = memory.length >> 2;
  const [early, late] = [median(memory.slice(quarter, 2 * quarter)), median(memory.slice(-quarter))];
  t.diagnostic(`${answered} replies, ${version} changes, ${owners[0].notices} notices to an admin stream`);
  t.diagnostic(`memory: ${early.toFixed(1)} MB in the second quarter, ${late.toFixed(1)} MB in the last`);
  assert.ok(late < early * 1.1);
});
