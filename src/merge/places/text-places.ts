// Finds and follows the places of comments in a file's text, or in a document's parsed text.
import type { Anchor } from "../../model/schemas/comments.ts";
import { ifOverBudget } from "../budget.ts";
import { formatOf } from "../formats.ts";
import { findInText } from "./find-in-text.ts";
import { TextFollower } from "./follow-text.ts";
import { LinedText } from "./lined-text.ts";
import { occurrencesOf } from "./occurrences.ts";
import { noSuchPlace, type Place } from "./place.ts";
import { findTableCell, followTableCell, rowsOf } from "./table-cells.ts";
import { UnitMap } from "./unit-map.ts";

export interface FileText {
  path: string;
  text: string;
  isParsed: boolean;
}

/** Undefined if the anchor's quote is nowhere. */
export async function findPlace(file: FileText, anchor: Anchor): Promise<Place | undefined> {
  const text = new LinedText(file.text, file.isParsed);
  if (anchor.cell === undefined) return findInText(text, anchor);
  const rows = await tableIn(file, text);
  if (rows) return findTableCell(text, rows, anchor.cell);
  throw noSuchPlace(
    "Only XLSX workbooks and valid CSV files have cells to comment on.",
    "Quote its words instead.",
  );
}

/** Each place in the later version, or undefined where it is gone or in doubt. */
export async function followPlaces(
  from: FileText,
  to: FileText,
  places: Place[],
): Promise<(Place | undefined)[]> {
  const [before, after] = [new LinedText(from.text, from.isParsed), new LinedText(to.text, to.isParsed)];
  try {
    const [oldRows, newRows] = [await tableIn(from, before), await tableIn(to, after)];
    const rows = oldRows && newRows && new UnitMap(oldRows, newRows);
    const follower = new TextFollower(before, after, from.isParsed || formatOf(from.path) === "prose", rows);
    return places.map((stored) => {
      if (stored.kind === "cell") return rows && followTableCell(stored, rows, after);
      const place = inText(before, stored);
      return place && follower.follow(place);
    });
  } catch (error) {
    return ifOverBudget(error, []);
  }
}

/** A document may have been parsed anew since the place was stored, by OCR or by a newer parser. */
function inText(text: LinedText, place: Place): Place | undefined {
  const { kind, range, page, text: words } = place;
  if (!range || !words || text.placeOf(kind, range).text === words) return place;
  const onPage = text.pages.find((candidate) => candidate.page === page);
  const [only, another] = occurrencesOf(words, text.text, onPage);
  return only && !another ? text.placeOf(kind, only) : undefined;
}

async function tableIn({ path, isParsed }: FileText, text: LinedText) {
  return !isParsed && formatOf(path) === "table" ? rowsOf(text, path) : undefined;
}
