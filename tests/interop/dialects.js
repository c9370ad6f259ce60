// Commands with typed lines give the same text in cuedeck and in their own tool.
//
// SEED picks other cases. With RECORD=1 the tools' answers are saved in tests/dialects, for `cargo test`.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { test } from "node:test";

import { DIALECTS, generate } from "./clients/dialect-cases.js";
import { User } from "./clients/user.js";

const nameOf = (file) => path.parse(file).name;
const userTexts = (user) => user.model.last.turns.filter(({ role }) => role === "user").map(({ text }) => text);

/** Starts a tool that keeps running. `next` gives its next line of output that matches. */
function start(context, user, words) {
  const child = spawn(user.driver.program, words, { cwd: user.project, env: user.env, stdio: ["pipe", "pipe", "inherit"] });
  context.after(() => child.kill());
  const lines = readline.createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async (pattern) => {
    for (;;) {
      const { value, done } = await lines.next();
      assert.ok(!done, "the tool stopped");
      if (pattern.test(value)) return value;
    }
  };
  return { input: child.stdin, next };
}

/** For each tool, gives a function that types a command and returns the text that the model received. */
const SESSIONS = {
  "claude-code"(context, user) {
    const { input, next } = start(context, user, ["-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]);
    const say = (content) => {
      input.write(`${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`);
      return next(/"type":"result"/);
    };
    return async (name, typed) => {
      await say("/clear");
      await say(`/${name} ${typed}`);
      const texts = userTexts(user);
      return texts[texts.findLastIndex((text) => text.includes(`<command-name>/${name}<`)) + 1];
    };
  },
  // `opencode run` quotes its words again. Its server takes the line as typed, as its own interface sends it.
  async opencode(context, user) {
    const { next } = start(context, user, ["serve", "--hostname", "127.0.0.1", "--port", "0"]);
    const [url] = (await next(/listening/)).match(/http:\/\/127\.0\.0\.1:\d+/);
    const headers = { "Content-Type": "application/json" };
    const post = async (route, body) => (await fetch(url + route, { method: "POST", headers, body: JSON.stringify(body) })).json();
    return async (command, typed) => {
      const { id } = await post("/session", { title: "test" });
      await post(`/session/${id}/command`, { command, arguments: typed });
      return userTexts(user).at(-1);
    };
  },
  gemini: (_, user) => async (name, typed) => {
    await user.run(user.driver.run(`/${name} ${typed}`));
    // cuedeck appends the input without the command's name.
    return userTexts(user).at(-1).replace(new RegExp(`/${name}\\s+`), "");
  },
};

function render(root, { file, source, typed }) {
  const project = fs.mkdtempSync(path.join(root, "case-"));
  fs.mkdirSync(path.dirname(path.join(project, file)), { recursive: true });
  fs.writeFileSync(path.join(project, file), source);
  const value = `${file.endsWith(".toml") ? "args" : "arguments"}=${typed}`;
  const words = ["render", nameOf(file), value, "--json", "--dir", project, "--state-dir", path.join(root, "state")];
  return JSON.parse(execFileSync(process.env.CUEDECK, words, { encoding: "utf8" })).messages[0].content.text;
}

for (const tool of Object.keys(DIALECTS)) {
  test(`typed lines give the same text as in ${tool}`, async (context) => {
    const root = fs.mkdtempSync(path.join(os.tmpdir(), "cuedeck-"));
    const user = await User.of(tool, root);
    const cases = generate(tool, Number(process.env.SEED ?? 1));
    for (const { file, source } of cases) fs.writeFileSync(user.file(file), source);
    const type = await SESSIONS[tool](context, user);
    context.after(() => {
      user.model.close();
      fs.rmSync(root, { recursive: true, maxRetries: 5 });
    });
    for (const one of cases) {
      user.model.reset();
      one.sent = await type(nameOf(one.file), one.typed);
    }
    if (process.env.RECORD) {
      const answers = path.join(import.meta.dirname, `../dialects/${tool}.jsonl`);
      fs.writeFileSync(answers, cases.map((one) => `${JSON.stringify(one)}\n`).join(""));
    }
    const compared = cases.map((one) => ({ ...one, rendered: render(root, one) }));
    assert.deepEqual(compared.filter(({ sent, rendered }) => sent !== rendered), []);
  });
}
