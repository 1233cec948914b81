import { useIsConnected } from "../connection.ts";

export function ConnectionNotice() {
  return (
    <div role="status">
      {!useIsConnected() && <p className="offline">The connection is lost. Reconnecting…</p>}
    </div>
  );
}
