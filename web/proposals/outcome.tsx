import { Link } from "wouter";
import type { Proposal } from "../../src/client/browser.ts";
import { firstFew } from "../../src/model/errors.ts";
import { ChangeDiffs } from "../diff/change-diffs.tsx";
import { AddLabelButton, LabelBadges } from "../labels/labels.tsx";
import { useProject } from "../project-context.tsx";
import { changeUrl } from "../urls.ts";

/** What people have decided about a proposal so far. */
export function Outcome({ proposal: { status, accepted, closedBy, reason } }: { proposal: Proposal }) {
  const { name } = useProject();
  const isWhole = status === "accepted" && accepted.length === 1;
  return (
    <>
      {accepted.map(({ seq, revision, paths, by }) => (
        <div key={revision} className="section">
          <div className="heading outcome">
            <p className="grow">
              <strong>{by.name}</strong> accepted {isWhole ? "it" : firstFew(paths)}, as{" "}
              <Link href={changeUrl(name, seq)}>change {seq}</Link>.
            </p>
            <LabelBadges seq={seq} />
            <AddLabelButton seq={seq} />
          </div>
          {status === "accepted" && <ChangeDiffs seq={seq} paths={paths} firstBytes={50_000} />}
        </div>
      ))}
      {(status === "rejected" || status === "withdrawn") && (
        <div className="outcome">
          <p>
            <strong>{closedBy?.name}</strong> {status === "rejected" ? "rejected" : "withdrew"}{" "}
            {accepted.length > 0 ? "the rest" : "it"}.
          </p>
          {reason && <p className="change-message">{reason}</p>}
        </div>
      )}
    </>
  );
}
