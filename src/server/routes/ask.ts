import { ask, DEFAULT_LIMITS } from "../../agents/ask.ts";
import { modelSettings } from "../../agents/model-settings.ts";
import { askEndpoints, Limits, MAX_OPEN_QUESTIONS } from "../../api/ask.ts";
import { CairnError } from "../../model/errors.ts";
import { invalid } from "../http/body.ts";
import { routesOf } from "../http/route.ts";
import { libraryFor } from "../libraries.ts";

const underWay = new Map<string, number>();

export const askRoutes = routesOf(askEndpoints, {
  async ask({ parts, grant, project, body, whenGone }) {
    for (const limit of Limits.keyof().options) {
      if ((body[limit] ?? 0) > DEFAULT_LIMITS[limit])
        throw invalid(`The server's model is limited to ${DEFAULT_LIMITS[limit]} ${limit}.`);
    }
    const options = { settings: modelSettings(), signal: whenGone() };
    const library = libraryFor(parts, grant, project, body.with ?? []);
    return withinLimit(project.id, () => ask(library, body, options));
  },
});

async function withinLimit<T>(projectId: string, work: () => Promise<T>): Promise<T> {
  const count = () => underWay.get(projectId) ?? 0;
  if (count() === MAX_OPEN_QUESTIONS) {
    throw new CairnError("unavailable", `${MAX_OPEN_QUESTIONS} questions are being answered already.`, {
      hint: "Ask again shortly.",
      status: 429,
    });
  }
  underWay.set(projectId, count() + 1);
  try {
    return await work();
  } finally {
    if (count() === 1) underWay.delete(projectId);
    else underWay.set(projectId, count() - 1);
  }
}
