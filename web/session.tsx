import { createContext, use } from "react";
import type { Session } from "../src/api/sign-in.ts";
import type { ProjectSummary } from "../src/client/browser.ts";
import { fallBackTo } from "../src/model/errors.ts";
import { allPages, cairn } from "./cairn.ts";

export interface Visitor extends Session {
  projects: ProjectSummary[];
}

type Known = Visitor & { refresh(): Promise<Visitor> };

export const SessionContext = createContext<Known | undefined>(undefined);

/** Who is signed in, and their projects. `refresh` after changing either. */
export function useSession() {
  return use(SessionContext) as Known;
}

export async function loadVisitor(): Promise<Visitor> {
  const [session, pages] = await Promise.all([
    cairn.account.session(),
    allPages((after) => cairn.projects({ after, limit: 1000 })).catch(fallBackTo([], "unauthorized")),
  ]);
  return { ...session, projects: pages.flatMap((page) => page.projects) };
}

const signOuts = new BroadcastChannel("sign-out");
// The browser's other tabs would go on showing the person's files and drafts.
signOuts.onmessage = () => location.assign("/sign-in");

export function announceSignOut(): void {
  signOuts.postMessage(null);
}
