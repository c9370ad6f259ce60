// Skills, as the MCP Inspector verifies them and as the Agent Skills reference validator reads them.
// SKILLS names a folder of further skills to serve and validate.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { CUEDECK, ERAS, HERE, Site, connect, overHttp } from "./harness.js";

function validate(folder) {
  const run = spawnSync("agentskills", ["validate", folder], { encoding: "utf8" });
  assert.equal(run.status, 0, run.stdout + run.stderr);
}

function siteWithSkills(t) {
  const site = new Site(t);
  for (const folder of [path.join(HERE, "../../prompts"), process.env.SKILLS].filter(Boolean)) {
    fs.cpSync(folder, site.library, { recursive: true });
  }
  return site;
}

for (const era of Object.keys(ERAS)) {
  test(`the Inspector verifies every skill as a ${era} client`, async (t) => {
    const site = siteWithSkills(t);
    const { url } = await site.serve();
    const words = ["--cli", url, "--protocol-era", era, "--method", "skills/list", "--verify"];
    words.push("--header", `Authorization: Bearer ${site.key("inspector", "--as", "admin")}`);
    const env = { PATH: process.env.PATH, HOME: site.root };
    const run = spawnSync(path.join(HERE, "node_modules/.bin/mcp-inspector"), words, { encoding: "utf8", env });
    assert.equal(run.status, 0, run.stdout + run.stderr);
    assert.match(run.stdout, /field-guide/);
  });
}

test("the reference validator accepts every skill that is served", async (t) => {
  const site = siteWithSkills(t);
  const { url } = await site.serve();
  const client = await connect(t, "modern", overHttp(url, site.key("reader", "--as", "admin")));
  const { resources } = await client.listResources();
  const skills = resources.filter(({ uri }) => /^skill:\/\/[^/]+\/SKILL\.md$/.test(uri));
  assert.ok(skills.length >= 3);
  for (const { uri, name } of skills) {
    const folder = path.join(site.root, "served", name);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "SKILL.md"), (await client.readResource({ uri })).contents[0].text);
    await t.test(name, () => validate(folder));
  }
});

test("the reference validator accepts the skills that cuedeck writes", (t) => {
  const site = siteWithSkills(t);
  const words = ["new", "Résumé_tips", "--skill", "--access", "public", "--description", "[Use]: a --- b # c"];
  const file = execFileSync(CUEDECK, [...words, ...site.flags], { encoding: "utf8" }).trim();
  validate(path.dirname(file));
  validate(path.join(site.library, "copy-edit"));
});
