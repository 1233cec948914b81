import { mapSides, type Sides } from "../sides.ts";
import { decodeFile } from "../text/encoding.ts";

const MARKERS = [/^<{7}(\s|$)/, /^\|{7}(\s|$)/, /^={7}\s*$/, /^>{7}(\s|$)/];

/** The number of a line with a conflict marker, if a merge has more such lines than its versions account for. */
export function leftoverMarker(merged: Buffer, versions: Sides<Buffer | undefined>): number | undefined {
  const lines = markerLines(merged);
  const own = mapSides(versions, markerLines);
  for (const [kind, numbers] of lines.entries()) {
    const { base, theirs, mine } = mapSides(own, (side) => side[kind]?.length ?? 0);
    if (numbers.length > Math.max(theirs, mine, theirs + mine - base)) return numbers[0];
  }
  return undefined;
}

/** For each kind of marker, the numbers of its lines. */
function markerLines(bytes: Buffer | undefined): number[][] {
  const lines = (bytes && decodeFile(bytes))?.text.split(/\r\n?|\n/) ?? [];
  return MARKERS.map((marker) => lines.flatMap((line, index) => (marker.test(line) ? [index + 1] : [])));
}
