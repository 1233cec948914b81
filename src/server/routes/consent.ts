import { oauthEndpoints } from "../../api/oauth.ts";
import type { Asking } from "../../control/oauth/consent.ts";
import { fetchClientDocument } from "../http/client-document.ts";
import { type Call, routesOf } from "../http/route.ts";

const loadConsent = () => import("../../control/oauth/consent.ts");

export const consentRoutes = routesOf(oauthEndpoints, {
  readConsentRequest: async (call) => (await loadConsent()).describeRequest(askingIn(call)),

  answerConsentRequest: async (call) => ({
    url: await (await loadConsent()).answerRequest(askingIn(call), call.body.consent),
  }),
});

function askingIn({ parts, caller, origin, body }: Call<typeof oauthEndpoints.readConsentRequest>): Asking {
  const fetchDocument = (url: URL) => {
    parts.limits.clientDocuments.spend(caller.personId);
    return fetchClientDocument(url, parts.config.webhookAllow);
  };
  return { control: parts.control, caller, origin, query: body.query, fetchDocument };
}
