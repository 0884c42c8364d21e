/** Each names a file of certificates to trust, for one family of programs or another. */
export const CERTIFICATE_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "CODEX_CA_CERTIFICATE",
];

export function isProxyVariable(name: string): boolean {
  return /^(https?|all|no)_proxy$/i.test(name);
}

/** Whether it says how this machine reaches the network. */
export function isNetworkVariable(name: string): boolean {
  return isProxyVariable(name) || CERTIFICATE_VARIABLES.includes(name);
}
