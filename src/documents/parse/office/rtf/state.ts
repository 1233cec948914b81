import { offsetPosition, type Style } from "../../prose/marks.ts";
import type { RowLayout } from "../../prose/story.ts";
import type { Word } from "./groups.ts";

/** The formatting in force, which each group takes over from the one around it. */
export interface State {
  style: Style;
  font?: number;
  isDeleted?: boolean;
  tableDepth: number;
  list?: number;
  listDepth?: number;
}

/** What a word changes, if it is one of formatting. */
export function changeBy({ word, value }: Word, { style, tableDepth }: State): Partial<State> | undefined {
  const isOn = value !== 0;
  switch (word) {
    case "plain":
      return { style: {}, font: undefined, isDeleted: false };
    case "pard":
      return { tableDepth: 0, list: undefined, listDepth: undefined };
    case "f":
      return { font: value };
    case "deleted":
    case "mvf":
      return { isDeleted: isOn };
    case "intbl":
      return { tableDepth: tableDepth || Number(isOn) };
    case "itap":
      return { tableDepth: value ?? 1 };
    case "ls":
      return { list: value };
    case "ilvl":
      return { listDepth: value };
    case "v":
      return { style: { ...style, hidden: isOn } };
    case "strike":
    case "striked":
      return { style: { ...style, struck: isOn } };
    case "super":
    case "sub":
    case "nosupersub":
      return {
        style: {
          ...style,
          position: !isOn || word === "nosupersub" ? "level" : word === "sub" ? "lowered" : "raised",
        },
      };
    case "up":
      return { style: { ...style, position: offsetPosition(value ?? 6) } };
  }
}

export function emptyRow(): RowLayout {
  return { edges: [0], continued: new Set() };
}

/** A row's layout may come before its cells or after them. */
export function applyRowLayout(row: RowLayout, { word, value = 0 }: Word): void {
  if (word === "trowd") Object.assign(row, emptyRow());
  else if (word === "trleft") row.edges[0] = value;
  else if (word === "clvmrg") row.continued.add(row.edges.length - 1);
  else if (word === "cellx") row.edges.push(value);
}
