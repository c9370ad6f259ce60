// One user of one client: a scratch home folder, a project folder, and the mock model.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { DRIVERS } from "./drivers.js";
import { Model } from "./model.js";

export class User {
  /** Sets a client up under `root`. The project is `root`/project, which may already have files. */
  static async of(id, root) {
    assert.deepEqual(Object.keys(os.networkInterfaces()), ["lo"], "run this through tests/interop/clients/isolate");
    const user = new User();
    const driver = DRIVERS[id] ?? assert.fail(`the clients are ${Object.keys(DRIVERS).join(", ")}`);
    const model = await new Model().listen();
    Object.assign(user, { driver, model, home: path.join(root, "home"), project: path.join(root, "project") });
    for (const folder of [user.home, user.project]) fs.mkdirSync(folder, { recursive: true });
    user.env = { HOME: user.home, PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`, ...driver.env(model.url) };
    for (const [name, content] of Object.entries(driver.files?.(model.url, user.project) ?? {})) {
      fs.writeFileSync(user.file(`~/${name}`), typeof content === "string" ? content : JSON.stringify(content));
    }
    if (driver.prepare) await user.run(driver.prepare(model.url));
    return user;
  }

  /** The path of a file in the project or, after `~/`, in the home folder. Its folder is made. */
  file(name) {
    const file = name.startsWith("~/") ? path.join(this.home, name.slice(2)) : path.join(this.project, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    return file;
  }

  /** Runs the client while the model makes these tool calls. Gives its `output`, and the model's last request. */
  async run(words, calls = []) {
    this.model.reset(calls);
    // A client's daemon would keep a pipe open.
    const log = this.file("~/output.log");
    const descriptor = fs.openSync(log, "w");
    const options = { cwd: this.project, env: this.env, stdio: ["ignore", descriptor, descriptor], timeout: 120_000, killSignal: "SIGKILL" };
    await once(spawn(this.driver.program, words, options), "exit");
    fs.closeSync(descriptor);
    return { output: fs.readFileSync(log, "utf8"), ...this.model.last };
  }
}
