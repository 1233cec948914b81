// biome-ignore-all lint/suspicious/noArrayIndexKey: cells have no identity but their place
import { useVirtualizer } from "@tanstack/react-virtual";
import { useMemo, useRef } from "react";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { MAX_SHOWN_BYTES, readText } from "../../read-file.ts";
import { plural } from "../../ui/index.ts";
import { Scroller } from "../scroller.tsx";
import { Waiting } from "../waiting.tsx";
import { readTable, type Table } from "./table.ts";
import { Truncated } from "./truncated.tsx";
import type { ViewProps } from "./view-props.ts";

const ROW_PX = 32;
const MAX_ROWS = 500_000;
const MAX_COLUMNS = 200;
const MAX_CELL_CHARACTERS = 2000;
const FIGURE = /^[-+(]?\p{Sc}?\s?\d[\d.,' ]*[%)]?$/u;

export default function TableView({ file: { path }, seq }: ViewProps) {
  const { project } = useProject();
  const { data, error } = useProjectQuery(
    ["table", path, seq],
    async () => {
      const { text, truncated } = await readText(project, path, seq);
      const whole = truncated ? text.slice(0, text.lastIndexOf("\n") + 1) || text : text;
      return { table: readTable(whole, /\.tsv$/i.test(path) ? "\t" : ","), truncated };
    },
    { gcTime: 0, structuralSharing: false },
  );
  if (!data) return <Waiting error={error} />;
  const { caption, rows, columns } = data.table;
  const count = (total: number, most: number, noun: string) =>
    (total > most ? `the first ${most.toLocaleString("en")} of ` : "") + plural(total, noun);
  return (
    <>
      {data.truncated && <Truncated bytes={MAX_SHOWN_BYTES} />}
      <div className="toolbar">
        {caption.length > 0 && <h2 className="truncate">{caption.join(" · ")}</h2>}
        <span className="muted">
          {count(rows.length, MAX_ROWS, "row")}, {count(columns, MAX_COLUMNS, "column")}
        </span>
      </div>
      <Grid table={data.table} />
    </>
  );
}

function Grid({ table }: { table: Table }) {
  const { header, rows } = table;
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: Math.min(rows.length, MAX_ROWS),
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 10,
  });
  const columns = useMemo(() => columnsOf(table), [table]);
  const shown = list.getVirtualItems();
  const cells = (Cell: "td" | "th", row: string[] = []) =>
    columns.map(({ width, textAlign }, index) => {
      const text = row[index]?.slice(0, MAX_CELL_CHARACTERS);
      return (
        <Cell key={index} title={text} style={{ width: `${width}ch`, textAlign }}>
          {text}
        </Cell>
      );
    });
  return (
    <Scroller ref={scroller} label="Table">
      <div style={{ height: list.getTotalSize() + ROW_PX, paddingTop: shown[0]?.start }}>
        <table className="data-table" aria-rowcount={rows.length + 1}>
          <thead>
            <tr aria-rowindex={1}>
              <td className="row-number" />
              {cells("th", header)}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ index }) => (
              <tr key={index} aria-rowindex={index + 2}>
                <td className="row-number">{index + 1}</td>
                {cells("td", rows[index])}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Scroller>
  );
}

/** Widths come from the first rows, so that they hold still while the table scrolls. */
function columnsOf({ header, rows, columns }: Table) {
  return Array.from({ length: Math.min(columns, MAX_COLUMNS) }, (_, index) => {
    const sample = rows.slice(0, 200).flatMap((row) => row[index] || []);
    const longest = Math.max(header[index]?.length ?? 0, ...sample.map((cell) => cell.length));
    const isFigures = sample.length > 0 && sample.every((cell) => FIGURE.test(cell));
    return {
      width: Math.min(Math.max(longest, 6), 48) + 4,
      textAlign: isFigures ? "right" : "left",
    } as const;
  });
}
