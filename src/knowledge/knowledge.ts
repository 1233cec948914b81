import type { DerivedRequest } from "../api/wiki.ts";
import type { Grant } from "../model/access.ts";
import type { ChangeToCheck, Plugin } from "../service/plugin.ts";
import type { Project } from "../service/project.ts";
import { Catalog } from "./catalog.ts";
import { checkPages, DEFAULT_MAX_PAGE_BYTES } from "./check-pages.ts";
import { CitedFiles, type Finding, type LookUpCitations } from "./citations.ts";
import type { Cited } from "./pages/marks.ts";
import { indexWithin, listPages, readPage, report } from "./queries.ts";

/** What the server supplies. */
interface Host {
  project(id: string): Project;
  /** Cited projects may be in any cell. It sees only what the token behind `grant` can read. */
  lookUp(grant: Grant, cited: Cited[]): Promise<Finding[]>;
}

/** The plug-in for knowledge projects, and the queries on their pages. */
export class Knowledge implements Plugin {
  readonly contract = { maxPageBytes: DEFAULT_MAX_PAGE_BYTES };
  readonly protects: Plugin["protects"] = ["obsidian-plugins"];
  readonly citedFiles = new CitedFiles();
  private readonly catalog = new Catalog();

  constructor(private readonly host: Host) {}

  check(change: ChangeToCheck) {
    return checkPages(change, (cited) => this.host.lookUp(change.grant, cited));
  }

  async derivedFiles(grant: Grant, request: DerivedRequest) {
    const { derived } = await this.open(grant);
    return derived.since(request, this.lookUpForReader(grant));
  }

  async index(grant: Grant, characters: number) {
    return indexWithin(await this.open(grant), characters);
  }

  async pages(grant: Grant, query: { after?: string; limit: number }) {
    return listPages(await this.open(grant), query);
  }

  async page(grant: Grant, name: string) {
    return readPage(await this.open(grant), name, this.lookUpForReader(grant));
  }

  async report(grant: Grant, limit: number) {
    return report(await this.open(grant), limit, this.lookUpForReader(grant));
  }

  private open({ projectId }: Grant) {
    return this.catalog.open(this.host.project(projectId));
  }

  /**
   * A credential for one project learns nothing about other projects by reading.
   * It may still cite what its token can read, because `git push` signs in with such a credential.
   */
  private lookUpForReader(grant: Grant): LookUpCitations {
    return async (cited) =>
      grant.isConfined ? cited.map(() => ({ standing: "unknown" })) : this.host.lookUp(grant, cited);
  }
}
