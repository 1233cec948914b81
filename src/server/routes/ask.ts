import { ask, DEFAULT_LIMITS } from "../../agents/ask.ts";
import { modelSettings } from "../../agents/model-settings.ts";
import { askEndpoints, Limits } from "../../api/ask.ts";
import { invalid } from "../http/body.ts";
import { routesOf } from "../http/route.ts";
import { readerFor } from "../readers.ts";

export const askRoutes = routesOf(askEndpoints, {
  async ask({ parts, grant, project, body, abortSignal }) {
    for (const limit of Limits.keyof().options) {
      if ((body[limit] ?? 0) > DEFAULT_LIMITS[limit])
        throw invalid(`The server's model is limited to ${DEFAULT_LIMITS[limit]} ${limit}.`);
    }
    const options = { settings: modelSettings(), signal: abortSignal() };
    const reader = readerFor(parts, grant, project, body.with ?? []);
    return parts.limits.answerQuestion(project.id, () => ask(reader, body, options));
  },
});
