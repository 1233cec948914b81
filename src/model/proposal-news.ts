/** A proposal as `status`, `sync` and `submit` report it. Errors carry it too, so it depends on no schema. */
export interface ProposalNews {
  id: string;
  status: "open" | "accepted" | "rejected" | "withdrawn";
  message: string;
  paths: string[];
  kept?: true;
  seq?: number;
  reason?: string;
  closedBy?: { name: string; kind: "person" | "agent"; for?: string; via?: string };
}
