import { useMemo } from "react";
import { MAX_SHOWN_BYTES, useText } from "../../read-file.ts";
import { Truncated } from "../views/truncated.tsx";
import type { ViewProps } from "../views/view-props.ts";
import { Waiting } from "../waiting.tsx";
import { readCsv, separatorFor } from "./csv.ts";
import { Grid } from "./grid.tsx";

export default function TableView({ file: { path }, seq, cell }: ViewProps) {
  const { data, error } = useText(path, seq);
  const sheet = useMemo(() => {
    if (!data) return undefined;
    const { text, truncated } = data;
    const whole = truncated ? text.slice(0, text.lastIndexOf("\n") + 1) || text : text;
    return readCsv(whole, separatorFor(path));
  }, [data, path]);
  if (!sheet) return <Waiting error={error} />;
  return (
    <>
      {data?.truncated && <Truncated bytes={MAX_SHOWN_BYTES} />}
      <Grid sheet={sheet} cell={cell} />
    </>
  );
}
