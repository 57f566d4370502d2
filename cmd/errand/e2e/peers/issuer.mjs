// Runs oidc-provider as the issuer of MCP servers, or for single sign-on: node issuer.mjs LIFETIME_SECONDS SCOPES CALLBACK
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [lifetime, serverScopes, callback] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");

const day = 24 * 60 * 60;
const provider = new Provider(`http://127.0.0.1:${server.address().port}`, {
  clients: [
    { client_id: "mcp-server", client_secret: "mcp-server", redirect_uris: [], response_types: [], grant_types: [] },
    ...(callback ? [{ client_id: "errand", client_secret: "errand-secret", redirect_uris: [callback] }] : []),
  ],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  claims: { email: ["email", "email_verified"], profile: ["name"], ...(callback && { groups: ["groups"] }) },
  findAccount: (_context, name) => ({
    accountId: name,
    claims: () => ({ sub: name, name: name[0].toUpperCase() + name.slice(1), email: `${name}@example.com`, email_verified: true, groups: ["Staff"] }),
  }),
  pkce: { required: () => true },
  rotateRefreshToken: true,
  clockTolerance: 0,
  ttl: { AccessToken: Number(lifetime), IdToken: day, RefreshToken: day, Grant: day, Session: day, Interaction: day },
  features: {
    registration: { enabled: true },
    revocation: { enabled: true },
    introspection: { enabled: true, allowedPolicy: (_context, client) => client.clientId === "mcp-server" },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_context, audience) => ({ audience, scope: serverScopes, accessTokenFormat: "opaque" }),
    },
  },
});

// Its pages load a web font, and a test's browser has to stay on this machine.
provider.use(async (context, next) => {
  await next();
  if (context.response.is("html")) context.body = context.body.replace(/@import url\(.*?\);/g, "");
});
server.on("request", provider.callback());
