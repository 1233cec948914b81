import type { SecureContext } from "node:tls";
import { quietly } from "../files.ts";

/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep the CAs that the system trusts. */
const SYSTEM_FILES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

let context: SecureContext | undefined;

/** Adds the CAs of SSL_CERT_FILE, or else the system's, to Node's own. Bun reads those by itself. */
export function trustedAuthorities(): SecureContext | undefined {
  if (process.versions.bun) return undefined;
  context ??= process.getBuiltinModule("node:tls").createSecureContext({ ca: certificates() });
  return context;
}

function certificates(): string[] {
  const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
  const tls: { rootCertificates: readonly string[]; getCACertificates?(): string[] } =
    process.getBuiltinModule("node:tls");
  const { NODE_EXTRA_CA_CERTS, SSL_CERT_FILE } = process.env;
  const files = [NODE_EXTRA_CA_CERTS, SSL_CERT_FILE || SYSTEM_FILES.find(existsSync)];
  const texts = files.map((file) => file && quietly(() => readFileSync(file, "latin1")));
  // From Node 22 on, options such as --use-system-ca add to the list.
  const own = tls.getCACertificates?.() ?? tls.rootCertificates;
  const all =
    [...own, ...texts].join("\n").match(/-----BEGIN [A-Z0-9 ]*CERTIFICATE[^.]+?-----END .+?-----/g) ?? [];
  // Most are in both lists, and parsing them takes a command's time.
  return [...new Map(all.map((pem) => [pem.replace(/\s/g, ""), pem])).values()];
}
