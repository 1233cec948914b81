// Where an authorization code may be sent.

const LOOPBACK = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(?::\d+)?(?=[/?]|$)/;
const MAX_LENGTH = 500;

export function isLoopback(uri: string): boolean {
  return LOOPBACK.test(uri);
}

/** MCP allows HTTPS and loopback. A user name could make one host read as another. */
export function isUsableRedirect(uri: string): boolean {
  if (uri.length > MAX_LENGTH || !/^[!-~]+$/.test(uri) || uri.includes("#") || !URL.canParse(uri))
    return false;
  const { username, password } = new URL(uri);
  return (uri.startsWith("https://") || isLoopback(uri)) && !username && !password;
}

/** The match is exact, but a program on the person's computer listens on whichever port is free. */
export function isRegisteredRedirect(uri: string, registered: string[]): boolean {
  const withoutPort = (address: string) => address.replace(LOOPBACK, "$1");
  return isUsableRedirect(uri) && registered.map(withoutPort).includes(withoutPort(uri));
}
