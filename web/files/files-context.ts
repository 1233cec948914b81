import { createContext, use, useEffect, useSyncExternalStore } from "react";
import type { Drafts } from "../editor/drafts.ts";
import type { FilePlace } from "../urls.ts";
import type { Listed, Listings } from "./listings.ts";

export interface Files {
  listings: Listings;
  drafts: Drafts;
  /** The seq that is being looked at, if not the head. */
  at?: number;
  /** The person may write, and is looking at the head. */
  canEdit: boolean;
  /** The address of a path at the same seq. */
  urlOf(path: string, place?: Omit<FilePlace, "at">): string;
}

export const FilesContext = createContext<Files | undefined>(undefined);

export function useFiles(): Files {
  return use(FilesContext) as Files;
}

/** Renders again whenever any listing changes, and gives a number that says so. */
export function useListingsVersion(): number {
  const { listings } = useFiles();
  return useSyncExternalStore(listings.subscribe, () => listings.version);
}

/** A file or folder, kept current. */
export function useListed(path: string): Listed | undefined {
  const { listings } = useFiles();
  useListingsVersion();
  useEffect(() => listings.want(path));
  return listings.get(path);
}
