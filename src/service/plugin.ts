import type { DerivedFile, DerivedRequest } from "../api/wiki.ts";
import type { Grant } from "../model/access.ts";
import type { BuiltIn } from "../model/protected-files.ts";
import type { Contract } from "../model/schemas/contract.ts";
import type { Difference } from "../model/version.ts";
import type { BlobSource } from "./accept/staged-blobs.ts";

/** A change after merging, with the blobs of both sides of each difference. */
export interface ChangeToCheck {
  grant: Grant;
  differences: Difference[];
  blobs: BlobSource;
  contract: Contract;
}

/** What a kind of project adds to plain files. The service knows nothing else about that kind. */
export interface Plugin {
  /** Added to the default contract of a new project. */
  contract: Partial<Contract>;
  /** Built-in groups of protected files that apply to this kind alone. */
  protects: BuiltIn[];
  /** Runs on each change that has passed the service's own checks, and throws to refuse it. It has no side effects. */
  check(change: ChangeToCheck): Promise<void>;
  /** Files that are computed from the head of `grant`'s project and never committed. Returns those that are outdated. */
  derivedFiles(grant: Grant, request: DerivedRequest): Promise<DerivedFile[]>;
}
