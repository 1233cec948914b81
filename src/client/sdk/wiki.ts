import type { WikiSource } from "../../api/wiki.ts";
import { withMethodsOf } from "./api-client.ts";

/** What is derived from a knowledge project's pages, and its sources. Pages are written like any other file. */
export class WikiClient extends withMethodsOf("project.wiki") {
  /** The projects that the curator follows. */
  async sources(): Promise<WikiSource[]> {
    return (await this.call("listSources")).sources;
  }

  /** For an owner of a project of files: the wikis that have it as a source. */
  async followers(): Promise<string[]> {
    return (await this.call("listFollowers")).followers;
  }
}
