import { randomUUID } from "node:crypto";
import { RequestError, Server } from "proxy-chain";
import { isProxyVariable } from "../../host/variables";

/** By the proxy that each leads to. They last as long as the worker. */
const relays = new Map<string, Promise<string>>();

export function proxiesWithLogin(): string[] {
  return Object.entries(process.env).flatMap(([name, value]) =>
    isProxyVariable(name) && value?.includes("@") ? name : [],
  );
}

/**
 * Those variables, each naming a relay on loopback that adds the login. An approved command can use
 * it; one in Codex's sandbox can read the address, but has no network with which to reach it.
 */
export async function relayedProxies(): Promise<Record<string, string>> {
  const variables: Record<string, string> = {};
  for (const name of proxiesWithLogin()) {
    const proxy = proxyUrl(process.env[name] ?? "");
    const relay = relays.get(proxy) ?? startRelay(proxy);
    relays.set(proxy, relay);
    variables[name] = await relay;
  }
  return variables;
}

/** As for curl, an address with no scheme is an HTTP proxy's. */
function proxyUrl(value: string): string {
  return value.includes("://") ? value : `http://${value}`;
}

async function startRelay(upstreamProxyUrl: string): Promise<string> {
  // Other accounts on this machine can reach the port too.
  const token = randomUUID();
  const relay = new Server({
    host: "127.0.0.1",
    port: 0,
    prepareRequestFunction: ({ password }) => {
      if (password !== token) throw challenge();
      return { upstreamProxyUrl };
    },
  });
  await relay.listen();
  relay.server.unref();
  return `http://relay:${token}@127.0.0.1:${relay.port}`;
}

/** Git sends a login only when asked. The library knows its error by a name that bundling changes. */
function challenge(): RequestError {
  return Object.assign(new RequestError("A login is needed.", 407), { name: "RequestError" });
}
