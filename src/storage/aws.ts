import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from "@smithy/core/config";
import { CairnError, unavailable } from "../model/errors.ts";

// The SDK is pinned to a version that supports Node 20, and its warning about later ones would break the JSON log.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

/** The SDK's own sources, but with the variable that AWS's command line reads, and a default for stores without regions. */
const REGION = {
  ...NODE_REGION_CONFIG_OPTIONS,
  environmentVariableSelector: (env: NodeJS.ProcessEnv) =>
    env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
  default: "us-east-1",
};

type Settings = ReturnType<typeof settingsOf> & { credentials: ReturnType<typeof defaultProvider> };
type Send = (call: never) => Promise<never>;

/**
 * A client for an `s3://` or `dynamodb://` address, with keys from the AWS SDK's usual sources. When a service says that
 * they have expired, it reads them again and repeats the call: the SDK alone keeps keys from a file for good.
 */
export function awsClient<Client extends { middlewareStack: { add(middleware: unknown): void } }>(
  url: URL,
  create: (settings: Settings) => Client,
): Client {
  const readKeys = () => defaultProvider({ ignoreCache: true });
  let keys = readKeys();
  const credentials = Object.assign((options?: object) => keys(options), { memoized: true } as const);
  const client = create({ ...settingsOf(url), credentials });
  client.middlewareStack.add(
    (send: Send): Send =>
      (call) => {
        const used = keys;
        return send(call).catch((error) => {
          if (!mayHaveExpired(error)) throw error;
          if (keys === used) keys = readKeys();
          return send(call);
        });
      },
  );
  return client;
}

function settingsOf({ searchParams }: URL) {
  return {
    endpoint: searchParams.get("endpoint") ?? undefined,
    region: searchParams.get("region") ?? loadConfig(REGION, NODE_REGION_CONFIG_FILE_OPTIONS),
    requestHandler: { connectionTimeout: 5000, socketTimeout: 30_000 },
  };
}

/** The answer to HEAD has no body, so it cannot name the cause. */
function mayHaveExpired(error: unknown): boolean {
  return (
    statusOf(error) === 400 &&
    /^(ExpiredToken|TokenRefreshRequired|Unknown$|400$)/.test((error as Error).name)
  );
}

export function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
}

/** Rethrows a failure of the network, of the service, of its throughput or of passing keys as one worth retrying. */
export function asOutage(service: string): (cause: unknown) => never {
  return (cause) => {
    const status = statusOf(cause);
    const isThrottled =
      cause instanceof Error && /Throttl|Throughput|LimitExceeded|SlowDown/.test(cause.name);
    if (mayHaveExpired(cause))
      throw unavailable(`The ${service} refuses the server's AWS keys, which may have expired.`, { cause });
    if (cause instanceof CairnError || (status !== undefined && status < 500 && !isThrottled)) throw cause;
    throw unavailable(`The ${service} cannot be reached.`, { cause });
  };
}
