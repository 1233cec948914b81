import { Plus, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Webhook } from "../../src/client/browser.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import {
  Button,
  ConfirmButton,
  CopyBox,
  Dialog,
  Empty,
  ErrorNote,
  Field,
  Form,
  linesOf,
  RelativeTime,
  Section,
  ShowMore,
  type Values,
} from "../ui/index.ts";
import { changeUrl } from "../urls.ts";
import { usePages } from "../use-pages.ts";

const STATUS = { ok: "Working", failing: "Failing", stopped: "Stopped" };
/** A delivery ends some time after its change, and no event tells of it. */
const LIVE = { refetchInterval: 2000 };

export function Webhooks() {
  const { project } = useProject();
  const {
    data: webhooks,
    error,
    refetch,
  } = useProjectQuery(["webhooks"], () => project.webhooks.list(), LIVE);
  const reload = () => refetch();
  const [dialog, setDialog] = useState<"new" | Webhook>();
  function close() {
    setDialog(undefined);
    reload();
  }
  return (
    <Section
      title="Webhooks"
      lead="Tell another service about each change, in order and signed."
      actions={
        <Button icon={Plus} onClick={() => setDialog("new")}>
          Add a webhook
        </Button>
      }
    >
      <ErrorNote error={error} />
      {webhooks?.length === 0 && <Empty icon={WebhookIcon} title="No webhooks yet" />}
      <ul className="card rows wrapping">
        {webhooks?.map((webhook) => (
          <li key={webhook.id}>
            <div className="grow">
              <strong>{webhook.url}</strong>
              <p className="muted small">
                {webhook.paths ? `Changes in ${webhook.paths.join(", ")}` : "Every change"}
                {webhook.addedBy && ` · sends while ${webhook.addedBy} is an owner`}
              </p>
            </div>
            <span className={`badge ${webhook.status === "ok" ? "good" : "bad"}`}>
              {STATUS[webhook.status]}
            </span>
            <Button onClick={() => setDialog(webhook)}>Deliveries</Button>
            <ConfirmButton
              verb="Remove"
              subject="this webhook"
              onConfirm={() => project.webhooks.remove(webhook.id).then(reload)}
            >
              <p>Nothing more is sent to it.</p>
            </ConfirmButton>
          </li>
        ))}
      </ul>
      {dialog === "new" ? (
        <NewWebhook onClose={close} />
      ) : (
        dialog && <Deliveries webhook={dialog} onClose={close} />
      )}
    </Section>
  );
}

function NewWebhook({ onClose }: { onClose(): void }) {
  const { project } = useProject();
  const [secret, setSecret] = useState<string>();
  const add = async ({ url = "", paths, events }: Values) =>
    setSecret(
      (await project.webhooks.add({ url, paths: linesOf(paths), events: events !== undefined })).secret,
    );
  return (
    <Dialog title="Add a webhook" onClose={onClose}>
      {secret ? (
        <>
          <p>This secret signs each delivery. It is shown only now.</p>
          <CopyBox label="Signing secret" text={secret} />
        </>
      ) : (
        <Form submit="Add webhook" onSubmit={add}>
          <Field label="Address" name="url" type="url" required placeholder="https://example.com/hook" />
          <Field
            label="Only changes in these folders"
            name="paths"
            rows={2}
            hint="Optional. One on each line."
          />
          <label className="row">
            <input type="checkbox" name="events" />
            Also proposals, comments and labels
          </label>
        </Form>
      )}
    </Dialog>
  );
}

function Deliveries({ webhook, onClose }: { webhook: Webhook; onClose(): void }) {
  const { project, name } = useProject();
  const { pages, more, error } = usePages(
    ["deliveries", webhook.id],
    (after?: number) => project.webhooks.deliveries(webhook.id, { after, limit: 25 }),
    LIVE,
  );
  const deliveries = pages?.flatMap((page) => page.deliveries);
  return (
    <Dialog wide title={`Deliveries to ${webhook.url}`} onClose={onClose}>
      <ErrorNote error={error} />
      {deliveries?.length === 0 && <p className="muted">Nothing has been sent yet.</p>}
      <ul className="card rows wrapping">
        {deliveries?.map(({ id, seq, event, time, durationMs, status, error }) => (
          <li key={id}>
            <span className={`badge ${error ? "bad" : "good"}`}>{error ? "Failed" : "Delivered"}</span>
            {event === null ? (
              <Link href={changeUrl(name, seq)}>Change {seq}</Link>
            ) : (
              <span>Event {event}</span>
            )}
            <span className="grow muted">{error ?? `Answered ${status} in ${durationMs} ms`}</span>
            <span className="muted small">
              <RelativeTime time={time} />
            </span>
          </li>
        ))}
      </ul>
      <ShowMore more={more}>Show older</ShowMore>
    </Dialog>
  );
}
