/** The token in an `Authorization` header, or "". Git sends it as the password of Basic authentication. */
export function tokenIn(authorization = ""): string {
  const [, scheme, value = ""] = /^(bearer|basic) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme?.toLowerCase() !== "basic") return value;
  const userAndPassword = Buffer.from(value, "base64").toString();
  return userAndPassword.replace(/^[^:]*:/, "");
}
