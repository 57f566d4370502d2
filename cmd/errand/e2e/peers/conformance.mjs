// Runs a release of the MCP conformance suite: node conformance.mjs PACKAGE ARGUMENTS…
import fs from "node:fs";
import { register } from "node:module";
import { Server } from "node:net";

// Its servers would listen on every interface. They read their port at once,
// and giving listen a host would delay it, so the host goes in one level down.
const bind = Server.prototype._listen2;
Server.prototype._listen2 = function (_host, port, _family, ...rest) {
  return bind.call(this, "127.0.0.1", port, 4, ...rest);
};

// It imports globSync, which Node.js 20 lacks and the client suites never call.
if (!fs.globSync) {
  const module = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
  const padded = module(`export * from "node:fs"; export { default } from "node:fs"; export let globSync;`);
  register(module(`export const resolve = (name, context, next) => next(name === "fs" ? "${padded}" : name, context);`));
}

const [release] = process.argv.splice(2, 1);
await import(`${release}/dist/index.js`);
