import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { loadConfig, NODE_REGION_CONFIG_FILE_OPTIONS, NODE_REGION_CONFIG_OPTIONS } from "@smithy/core/config";
import { CairnError, unavailable } from "../model/errors.ts";
import { ProxyAwareHandler } from "./aws-handler.ts";

// The SDK is pinned to a version that supports Node 20, and its warning about later ones would break the JSON log.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

const DEFAULT_REGION = "us-east-1";

/**
 * The address with its region filled in. `identify` names the table or bucket at an address, and fails if there is none.
 * The profile's region gives way if the data is only in the default one, where Cairn 0.1.0 kept it whatever the profile said.
 */
export async function withRegion(
  url: URL,
  identify: (url: URL) => Promise<string | undefined>,
): Promise<URL> {
  const inRegion = (region: string) => {
    const copy = new URL(url);
    copy.searchParams.set("region", region);
    return copy;
  };
  const named = url.searchParams.get("region") || process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION;
  if (named) return inRegion(named);
  const sources = { ...NODE_REGION_CONFIG_OPTIONS, default: DEFAULT_REGION };
  const ofProfile = await loadConfig(sources, NODE_REGION_CONFIG_FILE_OPTIONS)();
  if (ofProfile === DEFAULT_REGION) return inRegion(ofProfile);
  const findIn = (region: string) =>
    identify(inRegion(region)).catch((error) => (isOutage(error) ? Promise.reject(error) : undefined));
  const inProfiles = await findIn(ofProfile);
  if (!inProfiles) return inRegion((await findIn(DEFAULT_REGION)) ? DEFAULT_REGION : ofProfile);
  // A network may reach only its own region.
  const inDefault = await findIn(DEFAULT_REGION).catch(() => undefined);
  if (inDefault && inDefault !== inProfiles)
    throw new Error(
      `both ${ofProfile} and ${DEFAULT_REGION} have one of that name, so add ?region= to its address`,
    );
  return inRegion(ofProfile);
}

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
    region: searchParams.get("region") ?? undefined,
    requestHandler: new ProxyAwareHandler(),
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

/** A failure of the network, of the service or of its throughput. */
function isOutage(error: unknown): boolean {
  const isThrottled = error instanceof Error && /Throttl|Throughput|LimitExceeded|SlowDown/.test(error.name);
  return isThrottled || (statusOf(error) ?? 500) >= 500;
}

/** Rethrows an outage, or a refusal of keys that may have expired, as a failure worth retrying. */
export function asOutage(service: string): (cause: unknown) => never {
  return (cause) => {
    if (mayHaveExpired(cause))
      throw unavailable(`The ${service} refuses the server's AWS keys, which may have expired.`, { cause });
    if (cause instanceof CairnError || !isOutage(cause)) throw cause;
    throw unavailable(`The ${service} cannot be reached.`, { cause });
  };
}
