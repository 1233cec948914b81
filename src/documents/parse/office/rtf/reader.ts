import { byName } from "../../markup/flow.ts";
import { Fields } from "../../prose/fields.ts";
import { bulletMarker, nextMarker, type WordList } from "../../prose/lists.ts";
import { spellNumber } from "../../prose/numbers.ts";
import { Story } from "../../prose/story.ts";
import { isSymbolFont } from "../../prose/symbols.ts";
import type { Writer } from "../../prose/writer.ts";
import type { ReadContext } from "../../reading.ts";
import { joinLines, labelled, signed } from "../../text.ts";
import { equationText } from "../open-xml/math.ts";
import { CHARACTERS, type Fonts } from "./fonts.ts";
import { findGroups, type Group, groupsIn, isGroup, isWord, type Word, wordIn } from "./groups.ts";
import { readLists } from "./lists.ts";
import { equationElement, formState, pictureFile, shapeProperty, writeObject } from "./objects.ts";
import { applyRowLayout, changeBy, emptyRow, type State } from "./state.ts";

/** The groups that hold no text of the document's, or a stand-in for what another group holds. */
const SKIPPED = new Set(
  `fonttbl colortbl stylesheet info listtable listoverridetable revtbl filetbl xe tc rxe txe pn nonshppict nonesttables
  shprslt sp ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn mmathPict atnid`.split(/\s+/),
);
/** Of the groups that a reader may skip, these hold text. */
const READ_THROUGH = new Set(
  "ud shppict shpinst shpgrp do fldinst fldrslt nesttableprops moMathPara".split(" "),
);

type GroupHandler = (group: Group, state: State) => void;

/** The body, a note, a text box or a header. */
class Passage {
  readonly story = new Story();
  /** The layout of the row in hand. */
  readonly row = emptyRow();
  /** The marker that the writing program stored for the paragraph in hand. */
  storedMarker?: string;
  constructor(readonly fields: Fields) {}
}

export class RtfReader {
  private passage: Passage;
  private lists = new Map<number | undefined, WordList>();
  /** It comes before the comment. */
  private commentAuthor = "";
  private readonly margins = { Header: new Set<string>(), Footer: new Set<string>() };
  private readonly noteCounts = { Footnote: 0, Endnote: 0 };

  constructor(
    private readonly fonts: Fonts,
    private readonly context: ReadContext,
  ) {
    this.passage = new Passage(new Fields(context));
  }

  text(root: Group): string {
    this.lists = readLists(root, this.fonts);
    const body = this.apart(root).text();
    return joinLines([...this.margins.Header, body, ...this.margins.Footer]);
  }

  private get out(): Writer {
    return this.passage.story.out;
  }

  private readonly handlers = byName<GroupHandler>({
    "header headerl headerr headerf": (group) => this.margins.Header.add(this.apart(group).text("Header")),
    "footer footerl footerr footerf": (group) => this.margins.Footer.add(this.apart(group).text("Footer")),
    footnote: (group) => {
      const kind = wordIn(group, "ftnalt") ? "Endnote" : "Footnote";
      const number = spellNumber(++this.noteCounts[kind], kind === "Endnote" ? "lowerRoman" : "decimal");
      this.out.note(kind, number, this.apart(group));
    },
    atnauthor: (group) => {
      this.commentAuthor = this.fonts.textOf(group, undefined);
    },
    annotation: (group) => this.out.aside(signed(this.apart(group).text("Comment"), this.commentAuthor)),
    "shptxt dptxbxtext": (group) => this.out.aside(this.apart(group).text("Frame")),
    "listtext pntext": (group) => {
      const [text, font] = [
        this.fonts.textOf(group, wordIn(group, "f")?.value).trim(),
        this.fonts.name(wordIn(group, "f")?.value),
      ];
      this.passage.storedMarker =
        isSymbolFont(font) || /^(?:[^\p{L}\p{N}]|o)$/u.test(text) ? bulletMarker(text, font) : text;
    },
    upr: (group, state) => this.read(findGroups(group, "ud")[0] ?? group, state),
    field: (group, state) => {
      const { fields } = this.passage;
      const [form] = findGroups(group, "formfield");
      fields.begin("", form && formState(form, this.fonts));
      for (const part of groupsIn(group)) {
        if (part.name === "fldrslt") fields.separate(this.out);
        this.visit(part, state);
      }
      fields.end(this.out, state.style);
    },
    pict: (group) => {
      this.describeShape(group);
      this.out.aside(this.context.picture(pictureFile(group)));
    },
    shpinst: (group, state) => {
      this.describeShape(group);
      const picture = shapeProperty(group, "pib", this.fonts);
      if (picture) this.read(picture, state);
      for (const inner of groupsIn(group)) this.visit(inner, state);
    },
    object: (group, state) => {
      if (!writeObject(group, this.out, this.context))
        for (const preview of findGroups(group, "result")) this.read(preview, state);
    },
    moMath: (group) => this.out.write(equationText(equationElement(group, this.fonts))),
    nesttableprops: (group, state) => {
      const row = emptyRow();
      for (const word of group.items.filter(isWord)) applyRowLayout(row, word);
      this.passage.story.endRow(Math.max(state.tableDepth, 2), row);
    },
  });

  private describeShape(shape: Group): void {
    this.out.aside(labelled("Frame", this.fonts.textOf(shapeProperty(shape, "gtextUNICODE", this.fonts))));
    this.out.aside(this.fonts.textOf(shapeProperty(shape, "wzDescription", this.fonts)));
  }

  private apart(group: Group): Writer {
    const outer = this.passage;
    this.passage = new Passage(new Fields(this.context));
    this.numberParagraph(this.read(group, { style: {}, tableDepth: 0 }), false);
    const content = this.passage.story.finish();
    this.passage = outer;
    return content;
  }

  private visit(group: Group, state: State): void {
    const name = group.name ?? "";
    const handler = this.handlers.get(name);
    if (SKIPPED.has(name) || (handler && state.isDeleted && name !== "nesttableprops")) return;
    if (handler) handler(group, state);
    else if (!group.isOptional || READ_THROUGH.has(name)) this.read(group, state);
  }

  private read(group: Group, outer: State): State {
    const state = { ...outer };
    for (const item of group.items) {
      if (typeof item === "string")
        this.write(this.fonts.decode(item, state.font ?? this.fonts.defaultNumber), state);
      else if (isGroup(item)) this.visit(item, state);
      else if (isWord(item)) this.apply(item, state);
    }
    return state;
  }

  private write(text: string, { style, font, isDeleted }: State): void {
    // Tracked changes read as if they were accepted.
    if (isDeleted || this.passage.fields.takes(text)) return;
    this.out.write(text, { ...style, font: this.fonts.name(font ?? this.fonts.defaultNumber) });
  }

  private apply(item: Word, state: State): void {
    const { story, row } = this.passage;
    const { word, value = 0 } = item;
    const character = word === "u" ? String.fromCharCode(value) : CHARACTERS.get(word);
    if (character) this.write(character, state);
    else if (/^(?:par|sect|page|[\r\n])$/.test(word)) {
      if (state.isDeleted) return;
      this.numberParagraph(state, word !== "sect" && word !== "page");
      story.endParagraph(state.tableDepth);
    } else if (word === "cell" || word === "nestcell") {
      this.numberParagraph(state, true);
      story.endCell(word === "cell" ? 1 : Math.max(state.tableDepth, 2));
    } else if (word === "row") story.endRow(1, row);
    else {
      Object.assign(state, changeBy(item, state));
      applyRowLayout(row, item);
    }
  }

  /** Only at its end is it certain which list a paragraph is in. An empty one counts if it `hasMark`. */
  private numberParagraph({ list, listDepth = 0 }: State, hasMark: boolean): void {
    const { passage } = this;
    if (!hasMark && this.out.position().index === 0) return;
    const counted = nextMarker(this.lists.get(list), listDepth);
    this.out.startItem(passage.storedMarker ?? counted);
    passage.storedMarker = undefined;
  }
}
