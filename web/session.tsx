import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import type { Session } from "../src/api/sign-in.ts";
import type { ProjectSummary } from "../src/client/browser.ts";
import { fallBackTo } from "../src/model/errors.ts";
import { allPages, cairn } from "./cairn.ts";
import { queries, SESSION_KEY } from "./queries.ts";

export interface Visitor extends Session {
  projects: ProjectSummary[];
}

/** Who is signed in, and their projects. Nobody is known until the server has answered. */
export function useVisitor() {
  return useQuery({ queryKey: SESSION_KEY, queryFn: loadVisitor, refetchOnWindowFocus: true });
}

export const SessionContext = createContext<Visitor | undefined>(undefined);

/** Who is signed in, and their projects. `refresh` after changing either. */
export function useSession() {
  return { ...(use(SessionContext) as Visitor), refresh };
}

async function refresh(): Promise<Visitor> {
  // A load that is under way may have begun before the change.
  await queries.cancelQueries({ queryKey: SESSION_KEY });
  return queries.fetchQuery({ queryKey: SESSION_KEY, queryFn: loadVisitor });
}

async function loadVisitor(): Promise<Visitor> {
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
