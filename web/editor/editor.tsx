import "./editor.css";
import { useEffect, useState, useSyncExternalStore } from "react";
import { navigate } from "wouter/use-browser-location";
import { useIsConnected } from "../connection.ts";
import { useFiles } from "../files/files-context.ts";
import { kindOf } from "../files/kinds.ts";
import { PaneHeader } from "../files/pane-header.tsx";
import { Waiting } from "../files/waiting.tsx";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { ONCE } from "../queries.ts";
import { Button, Dialog, Form, onDemand, toast, useShortcut } from "../ui/index.ts";
import { EditSession } from "./edit-session.ts";
import { Notices } from "./notices.tsx";
import { PageFields } from "./page-fields.tsx";
import { TextEditor } from "./text-editor.tsx";

const TableEditor = onDemand(() => import("./table-editor.tsx"));

export default function Editor({ path }: { path: string }) {
  const { project } = useProject();
  const { drafts } = useFiles();
  const { data: session, error } = useProjectQuery(
    ["editor", path],
    () => EditSession.open(project, drafts, path),
    {
      ...ONCE,
      // A draft opens without the server.
      networkMode: "offlineFirst",
    },
  );
  if (session) return <OpenEditor session={session} openedAs={path} />;
  return (
    <>
      <PaneHeader path={path} />
      <Waiting error={error} />
    </>
  );
}

function OpenEditor({ session, openedAs }: { session: EditSession; openedAs: string }) {
  const { listings, urlOf } = useFiles();
  const { path, base, text, clash, isSaving } = useSyncExternalStore(session.subscribe, () => session.state);
  const [isDiscarding, setDiscarding] = useState(false);
  const isNew = base.exact === undefined;
  const needsFields =
    useProject().kind === "knowledge" && isNew && /\.md$/i.test(path) && !text.startsWith("---");
  useWatch(session);
  // A draft is kept under the name that was opened, so the address follows a moved file only once all is saved.
  const hasMoved = path !== openedAs && !session.isDirty && !isSaving;
  useEffect(() => {
    if (hasMoved) navigate(urlOf(path, { view: "edit" }), { replace: true });
  }, [hasMoved, path, urlOf]);
  function leave() {
    const { path, base } = session.state;
    listings.saved(path, base.seq);
    navigate(urlOf(path));
  }
  async function finish() {
    if (!(await session.save()) || session.isDirty) return;
    if (session.state.notice) toast(session.state.notice);
    leave();
  }
  // The buttons keep their places in a clash, so that a second click meets nothing else.
  const isBlocked = isSaving || clash !== undefined;
  const status = session.isDirty || isNew ? "Not saved yet" : "Saved";
  return (
    <>
      <PaneHeader path={path}>
        <span className="muted small" role="status">
          {isSaving ? "Saving…" : status}
        </span>
        {(session.isDirty || isNew) && (
          <Button variant="ghost" disabled={isSaving} onClick={() => setDiscarding(true)}>
            Discard
          </Button>
        )}
        <Button disabled={isBlocked || !(session.isDirty || isNew)} onClick={() => session.save()}>
          Save
        </Button>
        <Button variant="primary" disabled={isBlocked} onClick={finish}>
          Done
        </Button>
      </PaneHeader>
      <Notices session={session} />
      {needsFields && <PageFields session={session} />}
      {kindOf(path) === "table" && !clash ? (
        <TableEditor session={session} />
      ) : (
        <TextEditor session={session} theirs={clash?.theirs} />
      )}
      {isDiscarding && (
        <Dialog title="Discard your draft?" onClose={() => setDiscarding(false)}>
          <Form submit="Discard draft" danger onSubmit={() => session.discard().then(leave)}>
            <p>What you have typed since you last saved cannot be brought back.</p>
          </Form>
        </Dialog>
      )}
    </>
  );
}

/** Ties a session to the page: others' changes, the keyboard, a returning connection and a closing tab. */
function useWatch(session: EditSession) {
  const { head } = useProject();
  const isConnected = useIsConnected();
  const { isSaving } = session.state;
  // biome-ignore lint/correctness/useExhaustiveDependencies: it looks again whenever the head moves
  useEffect(() => {
    // A failed look loses nothing: saving finds out the same.
    if (isConnected && !isSaving) session.catchUp().catch(() => {});
  }, [session, head, isConnected, isSaving]);
  useEffect(() => {
    if (isConnected && session.state.sent) void session.save();
  }, [session, isConnected]);
  useEffect(() => session.yieldToOtherTabs(), [session]);
  // Saving over someone's edit takes a deliberate click, not a habit.
  useShortcut("s", () => session.state.clash ?? session.save());
  useEffect(() => {
    const warn = (event: Event) => session.isAtRisk && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [session]);
}
