// Preloaded into peers that would listen on every interface at $PORT. It binds
// them to a free loopback port instead, and prints that port.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function (...args) {
  this.once("listening", () => console.log(`peer-port ${this.address().port}`));
  return listen.call(this, 0, "127.0.0.1", args.find((arg) => typeof arg === "function"));
};
