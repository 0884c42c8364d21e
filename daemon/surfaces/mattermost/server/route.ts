import type { Agent } from "node:http";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { extraAuthorities } from "../../../host/certificates";

interface Route {
  agent?: Agent;
  secureContext?: SecureContext;
}

const routes = new Map<string, Route>();

/** The options with which a request or a socket passes the user's proxy and trusts their authorities. */
export function routeTo(url: string): Route {
  const { origin } = new URL(url);
  const route = routes.get(origin) ?? newRoute(origin);
  routes.set(origin, route);
  return route;
}

function newRoute(origin: string): Route {
  const { hostname } = new URL(origin);
  // To a proxy, these would name its own machine.
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  // Written without a scheme, a proxy speaks plain HTTP, whatever the server does.
  const named = isLocal ? "" : getProxyForUrl(origin);
  const isBare = Object.values(process.env).includes(named.replace(/^https:\/\//, ""));
  const proxy = isBare ? named.replace(/^https:/, "http:") : named;
  const needsTrust = [origin, proxy].some((address) => address.startsWith("https:"));
  const trust = needsTrust
    ? {
        secureContext: createSecureContext({
          ca: [...rootCertificates, ...extraAuthorities(process.env)],
        }),
      }
    : {};
  if (!proxy) return trust;
  return { ...trust, agent: new HttpsProxyAgent(proxy, { ...trust, keepAlive: true }) };
}
