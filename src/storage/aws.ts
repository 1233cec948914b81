import { CairnError, unavailable } from "../model/errors.ts";

// The SDK is pinned to a version that supports Node 20, and its warning about later ones would break the JSON log.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

/** What an `s3://` or `dynamodb://` address says besides its name. Keys come from the AWS SDK's usual sources. */
export function awsSettings({ searchParams }: URL) {
  return {
    endpoint: searchParams.get("endpoint") ?? undefined,
    region:
      searchParams.get("region") ?? process.env.AWS_REGION ?? process.env.AWS_DEFAULT_REGION ?? "us-east-1",
    requestHandler: { connectionTimeout: 5000, socketTimeout: 30_000 },
  };
}

export function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
}

/** Rethrows a failure of the network, of the service or of its throughput as one worth retrying. */
export function asOutage(service: string): (cause: unknown) => never {
  return (cause) => {
    const status = statusOf(cause);
    const isThrottled =
      cause instanceof Error && /Throttl|Throughput|LimitExceeded|SlowDown/.test(cause.name);
    if (cause instanceof CairnError || (status !== undefined && status < 500 && !isThrottled)) throw cause;
    throw unavailable(`The ${service} cannot be reached.`, { cause });
  };
}
