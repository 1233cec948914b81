import { Tabs } from "../../ui/index.ts";
import { useFiles } from "../files-context.ts";
import type { ViewProps } from "../views/view-props.ts";
import { Waiting } from "../waiting.tsx";
import { Grid } from "./grid.tsx";
import { MAX_ROWS, parseCellName } from "./sheet.ts";
import { useWorkbook } from "./workbook.ts";

/** These are shown while a long sheet is read. */
const FIRST_ROWS = 1000;
const SLOW_BYTES = 300_000;

export default function WorkbookView({ file: { path, size = 0 }, seq, page, cell }: ViewProps) {
  const { urlOf } = useFiles();
  const isSlow = size > SLOW_BYTES;
  const first = useWorkbook(path, isSlow ? seq : undefined, FIRST_ROWS);
  const whole = useWorkbook(path, isSlow && !first.data ? undefined : seq, MAX_ROWS + 1);
  const sheets = whole.data ?? first.data;
  if (!sheets) return <Waiting error={first.error ?? whole.error} />;
  const named = parseCellName(cell)?.sheet.toLowerCase();
  const sheet =
    sheets.find(({ name }) => name.toLowerCase() === named) ??
    sheets[(page ?? 0) - 1] ??
    sheets.find(({ isHidden }) => !isHidden);
  const tabs = sheets.map(({ name, isHidden }, index) => [index + 1, isHidden ? `${name} (hidden)` : name]);
  return (
    sheet && (
      <>
        <Grid key={sheet.name} sheet={sheet} cell={cell} isPartial={!whole.data} />
        <div className="sheet-tabs">
          <Tabs
            label="Sheets"
            tabs={Object.fromEntries(tabs)}
            current={`${sheets.indexOf(sheet) + 1}`}
            hrefOf={(page) => urlOf(path, { page: Number(page) })}
          />
        </div>
      </>
    )
  );
}
