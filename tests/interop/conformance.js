// The official conformance suite: every scenario that a server of prompts and skills can take, at three revisions.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";

import { HERE, Site } from "./harness.js";

const PROMPTS = [
  "prompts-list",
  "prompts-get-simple",
  "prompts-get-with-args",
  "prompts-get-embedded-resource",
  "prompts-get-with-image",
  "completion-complete",
  "dns-rebinding-protection",
];
const SKILLS = ["sep-2640-skills-enumeration", "sep-2640-skills-manifest", "sep-2640-skills-directory"];
const HANDSHAKE = ["server-initialize", "server-session-lifecycle", "ping"];
const SCENARIOS = {
  "2025-06-18": [...PROMPTS, ...HANDSHAKE, "resources-list"],
  "2025-11-25": [...PROMPTS, ...HANDSHAKE, "resources-list"],
  "2026-07-28": [...PROMPTS, ...SKILLS, "resources-list", "server-stateless", "caching", "input-required-result-unsupported-methods"],
};
/** These ask for tools/list, so they run with the tools on. */
const WITH_TOOLS = {
  "2025-06-18": ["tools-list"],
  "2025-11-25": ["tools-list", "server-sse-multiple-streams"],
  "2026-07-28": ["tools-list", "server-sse-multiple-streams", "http-header-validation"],
};

for (const [title, flags, table] of [
  ["prompts", [], SCENARIOS],
  ["prompts and tools", ["--tools"], WITH_TOOLS],
]) {
  test(title, async (t) => {
    const { url } = await new Site(t).serve(flags);
    for (const [revision, scenarios] of Object.entries(table)) {
      for (const scenario of scenarios) {
        await t.test(`${scenario} at ${revision}`, () => {
          const words = ["server", "--url", url, "--spec-version", revision, "--scenario", scenario, "--force"];
          words.push("--expected-failures", path.join(HERE, "expected-failures.yaml"));
          const run = spawnSync(path.join(HERE, "node_modules/.bin/conformance"), words, { encoding: "utf8" });
          assert.equal(run.status, 0, run.stdout + run.stderr);
          assert.match(run.stdout, /Passed: [1-9]/);
        });
      }
    }
  });
}
