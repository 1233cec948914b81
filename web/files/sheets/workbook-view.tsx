import { useProject, useProjectQuery } from "../../project-context.tsx";
import { ONCE } from "../../queries.ts";
import { plural, Tabs } from "../../ui/index.ts";
import { useFiles } from "../files-context.ts";
import type { ViewProps } from "../views/view-props.ts";
import { Waiting } from "../waiting.tsx";
import { Grid } from "./grid.tsx";
import { MAX_ROWS, parseCellName, type Sheet } from "./sheet.ts";
import { useWorkbook } from "./workbook.ts";

/** These are shown while a long sheet is read. */
const FIRST_ROWS = 1000;
const SLOW_BYTES = 300_000;

export default function WorkbookView({ file: { path, size = 0 }, seq, page, cell }: ViewProps) {
  const { urlOf } = useFiles();
  const first = useWorkbook(path, size > SLOW_BYTES ? seq : undefined, { maxRows: FIRST_ROWS });
  const whole = useWorkbook(path, seq, { maxRows: MAX_ROWS + 1 });
  const sheets = (whole.data ?? first.data)?.sheets ?? [];
  const named = parseCellName(cell)?.sheet.toLowerCase();
  const sheet =
    sheets.find(({ name }) => name.toLowerCase() === named) ??
    sheets[(page ?? 0) - 1] ??
    sheets.find(({ isHidden }) => !isHidden) ??
    sheets[0];
  const index = sheets.indexOf(sheet as Sheet);
  const drawings = useDrawings(path, seq, sheet?.format?.drawings ? index : undefined);
  if (!sheet) return <Waiting error={first.error ?? whole.error} />;
  const tabs = sheets.map(({ name, isHidden }, index) => [index + 1, isHidden ? `${name} (hidden)` : name]);
  const missing = missingFrom(path, sheet, drawings.isLoading ? undefined : (drawings.data?.length ?? 0));
  return (
    <>
      <Grid key={sheet.name} sheet={sheet} cell={cell} isPartial={!whole.data} drawings={drawings.data} />
      <div className="sheet-tabs">
        <Tabs
          label="Sheets"
          tabs={Object.fromEntries(tabs)}
          current={`${index + 1}`}
          hrefOf={(page) => urlOf(path, { page: Number(page) })}
        />
        {missing && <p className="muted">Not shown: {missing}.</p>}
      </div>
    </>
  );
}

/** Their library is large, so only a sheet that has any loads it. */
function useDrawings(path: string, at: number, sheet: number | undefined) {
  const url = useProject().project.downloadUrl(path, { at });
  return useProjectQuery(
    ["drawings", url, sheet],
    async (signal) => (await import("./drawings.ts")).paintDrawings(url, sheet as number, signal),
    { ...ONCE, enabled: sheet !== undefined, structuralSharing: false },
  );
}

/** What a spreadsheet would show besides. `painted` is how many drawings are shown, once that is known. */
function missingFrom(path: string, { format }: Sheet, painted: number | undefined): string {
  if (!/\.xls[xm]$/i.test(path)) return "any colours, charts or pictures, in this kind of workbook";
  const count = (format?.drawings ?? 0) - (painted ?? Number.POSITIVE_INFINITY);
  return [
    count > 0 && (count === 1 ? "a chart or picture" : `${plural(count, "chart")} or pictures`),
    format?.hasRules && "colours from conditional formats or table styles",
  ]
    .filter(Boolean)
    .join(", and ");
}
