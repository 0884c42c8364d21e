import { readFileSync } from "node:fs";
import tls from "node:tls";
import { CERTIFICATE_VARIABLES } from "./variables";
import type { Environment } from "./paths";

const LINUX_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The authorities in the files that the user's variables name. Node reads those only as it starts. */
export function namedAuthorities(env: Environment): string[] {
  return CERTIFICATE_VARIABLES.flatMap((name) => certificatesIn(env[name]));
}

/** The authorities that this machine or its user trusts, and Node by itself does not. */
export function extraAuthorities(env: Environment): string[] {
  const found = [...namedAuthorities(env), ...systemAuthorities()];
  const byContent = new Map(found.map((pem) => [contentOf(pem), pem]));
  for (const pem of tls.rootCertificates) byContent.delete(contentOf(pem));
  return [...byContent.values()];
}

function systemAuthorities(): string[] {
  if (process.platform === "linux") return LINUX_BUNDLES.flatMap(certificatesIn);
  // Since Node 22.15.
  const { getCACertificates } = tls as { getCACertificates?: (store: "system") => string[] };
  return getCACertificates?.("system") ?? [];
}

function certificatesIn(file: string | undefined): string[] {
  try {
    return (file ? readFileSync(file, "utf8").match(CERTIFICATE) : null) ?? [];
  } catch {
    return [];
  }
}

function contentOf(pem: string): string {
  return pem.replace(/\s/g, "");
}
