// Runs `run`, `eval --against` and the workbench's R on a real model, which llama.cpp serves on loopback.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { CUEDECK, Site, freePort, until } from "./harness.js";

const capital = (country) => `access: public
arguments: [{name: country, required: true}]
body: What is the capital of ${country}?
examples:
  - name: france
    args: {country: France}
    answer: {contains: [Paris], max_words: 60}
`;
/** The first version ignores its argument, which the example shows. */
const [FAULTY, MENDED] = [capital("Japan"), capital("{{ args.country }}")];

/** Starts the model, and gives the environment of a user who has it as `openai` and `anthropic`. */
async function startModel(site) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const flags = ["--model", process.env.MODEL_FILE, "--host", "127.0.0.1", "--port", port, "--ctx-size", 2048];
  const server = site.start("llama-server", [...flags, "--threads", 1].map(String));
  await until(async () => {
    assert.equal(server.exitCode, null, server.log());
    return (await fetch(`${url}/health`).catch(() => null))?.ok;
  });
  const entry = (api) =>
    `[models.${api}]\napi = "${api}"\nurl = "${url}/v1"\nmodel = "smollm2"\ntemperature = 0\nmax_tokens = 12\n`;
  const config = path.join(site.root, "config");
  fs.mkdirSync(path.join(config, "cuedeck"), { recursive: true });
  const models = `default = "openai"\n${entry("openai")}${entry("anthropic")}`;
  fs.writeFileSync(path.join(config, "cuedeck/models.toml"), models);
  return { PATH: process.env.PATH, HOME: site.root, LANG: "C.UTF-8", XDG_CONFIG_HOME: config };
}

test("a real model", async (t) => {
  const site = new Site(t);
  const env = await startModel(site);
  const cuedeck = (...words) => spawnSync(CUEDECK, [...words, ...site.flags], { env, encoding: "utf8" });
  const git = (...words) => execFileSync("git", words, { cwd: site.library, env, stdio: "pipe" });
  site.write("capital.yaml", FAULTY);
  git("init");
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Add the prompts");
  site.write("capital.yaml", MENDED);

  for (const api of ["openai", "anthropic"]) {
    await t.test(`run answers by the ${api} API`, () => {
      const { status, stdout, stderr } = cuedeck("run", "capital", "country=France", "--model", api);
      assert.equal(status, 0, stderr);
      assert.match(stdout, /Paris/);
      assert.match(stderr, /\d+ tokens in, \d+ out/);
    });
  }

  await t.test("eval --against shows that the change made it better", () => {
    const { status, stdout, stderr } = cuedeck("eval", "--against", "HEAD", "--json");
    assert.equal(status, 0, stdout + stderr);
    const statuses = JSON.parse(stdout).results.map((result) => `${result.version} ${result.status}`);
    assert.deepEqual(statuses, ["current pass", "against fail"]);
    assert.match(cuedeck("eval", "--against", "HEAD").stdout, /2 answers cached.*\nagainst HEAD: 1 better/);
  });

  await t.test("R shows the answer, and then the draft's beside the saved one", async (t) => {
    const socket = path.join(site.root, "tmux");
    const tmux = (...words) => execFileSync("tmux", ["-S", socket, ...words], { env, encoding: "utf8" });
    const sees = (pattern) => until(() => pattern.test(tmux("capture-pane", "-p")));
    tmux("new-session", "-d", "-x", "140", "-y", "40", CUEDECK, ...site.flags);
    t.after(() => tmux("kill-server"));
    await sees(/capital/);
    tmux("send-keys", "/capital", "Enter", "R");
    await sees(/Paris[^]*tokens in/);
    tmux("send-keys", "e", "C-a", "What is the capital of Japan?");
    await sees(/stale/);
    tmux("send-keys", "C-g");
    await sees(/saved.*pass.*draft.*worse.*\n.*Paris.*Tokyo/);
  });
});
