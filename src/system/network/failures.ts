import { hasCode } from "../../model/errors.ts";

interface Explanation {
  /** In place of the cause's own words. */
  detail?: string;
  hint?: string;
  /** Trying again cannot help until someone changes a setting. */
  isLasting?: boolean;
}

export class NetworkFailure extends Error {
  constructor(
    cause: unknown,
    /** False only when it is sure that the server never saw the request. */
    readonly mayHaveArrived: boolean,
    readonly explanation: Explanation = {},
  ) {
    super(explanation.detail ?? (cause instanceof Error ? cause.message || cause.name : String(cause)), {
      cause,
    });
  }
}

interface Circumstances {
  proxy?: { label: string };
  /** The connection that failed ends at the proxy, not at the target. */
  atProxy?: boolean;
  /** False if no part of the request can have gone out. */
  wasSent?: false;
}

const UNKNOWN_AUTHORITY =
  /^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|SELF_SIGNED|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)/;
const CHECK_PROXY = "Check the proxy's address, or list the host in NO_PROXY to go around it.";

/** Names the cause of a socket's error. */
export function failureOf(cause: Error, { proxy, atProxy, wasSent }: Circumstances): NetworkFailure {
  if (cause instanceof NetworkFailure) return cause;
  const { code = "" } = cause as { code?: string };
  const said = (cause.message || code).replace(/[\s.:]+$/, "");
  const certificate = certificateAdvice(String(code));
  if (certificate) {
    const whose = atProxy ? `the certificate of ${proxy?.label}` : "its certificate";
    const detail = `${whose} ${certificate.fault} (${code})`;
    return new NetworkFailure(cause, false, { detail, hint: certificate.hint, isLasting: true });
  }
  // In OpenSSL's words, or in those of Bun's `fetch`.
  if (/wrong.version.number|speak TLS/i.test(said)) {
    const detail = `${atProxy ? proxy?.label : "it"} does not answer in TLS`;
    const hint = "Check the port, and whether the address should start with http://.";
    return new NetworkFailure(cause, false, { detail, hint, isLasting: true });
  }
  const mayHaveArrived = wasSent ?? !hasCode(cause, "ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN");
  if (!proxy) return new NetworkFailure(cause, mayHaveArrived);
  const detail = `the connection ${atProxy ? "to" : "through"} ${proxy.label} failed: ${said}`;
  return new NetworkFailure(cause, mayHaveArrived, { detail, hint: CHECK_PROXY });
}

function certificateAdvice(code: string): { fault: string; hint: string } | undefined {
  if (UNKNOWN_AUTHORITY.test(code))
    return {
      fault: "is not signed by an authority that is trusted here",
      hint: "For a private CA, or a proxy that inspects TLS, set NODE_EXTRA_CA_CERTS to the full path of the CA's PEM file.",
    };
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return { fault: "is for another host", hint: "Use the name that the certificate was issued for." };
  if (/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/.test(code))
    return {
      fault: "has expired, or is not valid yet",
      hint: "Check this machine's clock, or have the certificate renewed.",
    };
  return /CERT|^INVALID_(CA|PURPOSE)$/.test(code)
    ? { fault: "is not valid", hint: "Have the certificate replaced." }
    : undefined;
}

/** What a proxy means by an error status. Tinyproxy answers a wrong password with 401. */
export function proxyAdvice(label: string, status: number): { detail: string; hint: string } {
  const [meaning, hint] =
    status === 407 || status === 401
      ? [
          "wants a valid name and password",
          "Put them in its address, percent-encoded: http://NAME:PASSWORD@HOST:PORT. Only Basic authentication is supported.",
        ]
      : status >= 500
        ? [
            "got no answer from it",
            "Check the address, and that the server is running and open to the proxy.",
          ]
        : [
            "refused the request",
            "Have this host and port allowed at the proxy, or list the host in NO_PROXY.",
          ];
  return { detail: `${label} ${meaning} (HTTP ${status})`, hint };
}

export function proxyRefusal(label: string, status: number): NetworkFailure {
  const { detail, hint } = proxyAdvice(label, status);
  return new NetworkFailure(detail, false, { hint, isLasting: status < 500 && status !== 429 });
}

/** Libraries wrap it in errors of their own. */
export function networkFailureIn(error: unknown): NetworkFailure | undefined {
  if (error instanceof NetworkFailure) return error;
  return error instanceof Error ? networkFailureIn(error.cause) : undefined;
}
