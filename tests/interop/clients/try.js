// Runs one client by hand, and prints what its model received for each line of input.
//
// Use: tests/interop/clients/isolate node tests/interop/clients/try.js CLIENT FOLDER LINE...
// The client runs in FOLDER/project, with FOLDER/home as its home. A LINE that is a JSON array gives the client's own
// arguments. The last request is left whole in FOLDER/request.json.

import fs from "node:fs";
import path from "node:path";

import { User } from "./user.js";

const [id, folder, ...lines] = process.argv.slice(2);
const user = await User.of(id, path.resolve(folder));
for (const line of lines) {
  const { output, body = null, turns } = await user.run(line.startsWith("[") ? JSON.parse(line) : user.driver.run(line));
  const isFromUser = ({ role, text }) => !["system", "developer"].includes(role) && !/^\s*<(system-reminder|session_context)>/.test(text);
  console.log(JSON.stringify(turns ? { line, turns: turns.filter(isFromUser) } : { line, output }));
  fs.writeFileSync(path.join(folder, "request.json"), JSON.stringify(body, null, 2));
}
user.model.close();
