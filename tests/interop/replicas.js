// Two replicas behind nginx, configured by the very text of docs/deployment.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import tls from "node:tls";

import {
  changeUntilNoticed, connect, ERAS, freePort, HERE, names, overHttp, request, Site, stop, text, until,
} from "./harness.js";

/** Runs the manual's configuration with scratch ports, files and name. */
async function startNginx(site, port, replicaPorts) {
  const file = (name) => path.join(site.root, name);
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  const files = ["-keyout", file("prompts.key"), "-out", file("prompts.crt")];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...files], { stdio: "pipe" });
  tls.setDefaultCACertificates([fs.readFileSync(file("prompts.crt"), "utf8")]);

  const manual = fs.readFileSync(path.join(HERE, "../../docs/deployment.md"), "utf8");
  const documented = manual
    .match(/```nginx\n([^`]*)```/)[1]
    .replace(/:741([12])/g, (_, number) => `:${replicaPorts[number - 1]}`)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace("prompts.example.org", "localhost")
    .replaceAll("/etc/cuedeck", site.root);
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${file(kind)};`);
  const config = `daemon off; pid ${file("nginx.pid")}; events {} http { access_log off; ${scratch.join(" ")} ${documented} }`;
  fs.writeFileSync(file("nginx.conf"), config);

  const nginx = site.start("nginx", ["-e", "stderr", "-c", file("nginx.conf")]);
  await until(() => {
    assert.equal(nginx.exitCode, null, nginx.log());
    return fetch(`https://localhost:${port}/healthz`).then((reply) => reply.ok, () => false);
  });
}

async function setUp(t) {
  const [first, second, port] = [new Site(t), new Site(t), await freePort()];
  const url = `https://localhost:${port}/mcp`;
  // The replicas share nothing: each has its own checkout, and a copy of the key files.
  const key = first.key("editor", "--group", "editors");
  fs.cpSync(path.join(first.state, "keys"), path.join(second.state, "keys"), { recursive: true });
  const sites = [first, second];
  const replicas = await Promise.all(sites.map((site) => site.serve(["--public-url", url])));
  const ports = replicas.map((replica) => new URL(replica.url).port);
  await startNginx(first, port, ports);
  return { url, key, sites, replicas, ports };
}

for (const era of Object.keys(ERAS)) {
  test(`one ${era} client is served by both replicas in turn`, async (t) => {
    const { url, key, sites, replicas } = await setUp(t);
    const client = await connect(t, era, overHttp(url, key));
    for (let turn = 0; turn < 10; turn++) assert.equal(await text(client, "whoami"), "authenticated in [editors]");
    await until(() => replicas.every((replica) => replica.log().match(`prompt=whoami .* client=interop-${era}`)));

    await changeUntilNoticed(client, sites);
    await until(async () => (await names(client)).includes("fresh"));
    await client.close();
  });
}

test("stopping each replica in turn under load loses no answer", async (t) => {
  const { url, key, sites, replicas, ports } = await setUp(t);
  let answered = 0;
  let loading = true;
  const load = async (era, worker) => {
    for (let turn = 0; loading && turn < 100_000; turn++, answered++) {
      const who = `${worker}-${turn}`;
      const reply = await fetch(url, request(era, "prompts/get", { name: "greet", arguments: { who } }, key));
      assert.equal(reply.status, 200);
      assert.equal((await reply.json()).result.messages[0].content.text, `Write a friendly greeting for ${who}.`);
    }
  };
  const more = () => {
    const goal = answered + 1000;
    return until(() => answered >= goal);
  };
  const restartEach = async () => {
    for (const [index, site] of sites.entries()) {
      await more();
      assert.equal(await stop(replicas[index]), 0);
      await more();
      const back = await site.serve(["--public-url", url], ports[index]);
      await until(() => back.log().includes("prompt=greet"));
    }
  };
  const workers = Array.from({ length: 16 }, (_, worker) => load(worker % 2 ? "modern" : "legacy", worker));
  await Promise.all([restartEach().finally(() => (loading = false)), ...workers]);
  t.diagnostic(`${answered} answers, all right`);
});
