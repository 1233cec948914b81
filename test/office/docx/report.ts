const paragraph = (text, style) => ["add_paragraph", null, text, style];

/** The edits that turn a new document into a report with one of most things. */
export const REPORT = [
  ["drop_unused_styles"],
  paragraph("Opening a second clinic", "Title"),
  paragraph("Summary", "Heading 1"),
  paragraph("We plan to open a clinic in Leeds. It will treat 400 patients a week. Dr. Shah will lead it."),
  paragraph("The board saw a draft in May. Members asked for firmer figures."),
  paragraph("Demand", "Heading 1"),
  paragraph("Waiting times have doubled since 2022. Most patients travel over an hour."),
  paragraph("Eye care has the longest queue.", "List Bullet"),
  paragraph("Dental visits are often cancelled.", "List Bullet"),
  paragraph("Physiotherapy is fully booked.", "List Bullet"),
  paragraph("Other providers", "Heading 2"),
  paragraph("Two private practices closed last winter."),
  paragraph("Budget", "Heading 1"),
  paragraph("All sums are in pounds."),
  [
    "add_table",
    null,
    [
      ["Item", "Cost", "Owner"],
      ["Rent", "60,000", "Estates"],
      ["Equipment", "210,000", "Purchasing"],
      ["Salaries", "480,000", "Personnel"],
      ["Total", "750,000", ""],
    ],
    "Light Grid Accent 1",
  ],
  paragraph("Quotes are valid until autumn."),
  ["add_picture", null, 64, 48],
  paragraph("Next steps", "Heading 1"),
  paragraph("Sign the lease.", "List Number"),
  paragraph("Hire six nurses.", "List Number"),
  paragraph("Order the scanners.", "List Number"),
  paragraph("Questions go to the project office. Replies take two days."),
  ["header", "Draft for the board"],
  ["index"],
  ["format", "400 patients", "400 patients", "bold"],
  ["footnote", "since 2022.", "Taken from the regional survey. It had 900 replies."],
  ["comment", "firmer figures", "firmer figures", "Which figures are meant?"],
  ["track", "two days", "two", "three"],
  ["link", "project office", "project office", "https://example.com/office"],
];

/** A letter without styles, whose paragraphs are set apart by empty ones. */
export const LETTER = [
  ["drop_unused_styles"],
  ...[
    "Dear Ms Okafor,",
    "Thank you for your order of 12 June. We have reserved the goods.",
    "Delivery is planned for the first week of July.",
    "Payment is due within thirty days.",
    "Please call us if anything is unclear.",
    "Yours sincerely,",
  ].flatMap((text) => [paragraph(text), paragraph("")]),
  paragraph("The sales desk"),
];

const run = (text, properties = "") =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const fieldPart = (type) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
const fieldStart = (code) =>
  `${fieldPart("begin")}<w:r><w:instrText xml:space="preserve"> ${code} </w:instrText></w:r>${fieldPart("separate")}`;
const field = (code, result) => fieldStart(code) + run(result) + fieldPart("end");
const p = (content, properties = "") => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;
const cell = (content, properties = "") =>
  `<w:tc><w:tcPr><w:tcW w:w="3000" w:type="dxa"/>${properties}</w:tcPr>${content}</w:tc>`;
const textCell = (text, properties = "") => cell(p(run(text)), properties);
const table = (rows, properties = "") =>
  `<w:tbl><w:tblPr><w:tblW w:w="0" w:type="auto"/>${properties}</w:tblPr><w:tblGrid>${'<w:gridCol w:w="3000"/>'.repeat(2)}</w:tblGrid>${rows.map((row) => `<w:tr>${row}</w:tr>`).join("")}</w:tbl>`;
const borders = ["top", "left", "bottom", "right", "insideH", "insideV"]
  .map((edge) => `<w:${edge} w:val="single" w:sz="4" w:space="0" w:color="auto"/>`)
  .join("");
const contentsLine = (title, mark) =>
  `<w:hyperlink w:anchor="${mark}">${run(title)}<w:r><w:tab/></w:r>${field(`PAGEREF ${mark} \\h`, 1)}</w:hyperlink>`;
const TAB = '<w:tabs><w:tab w:val="right" w:leader="dot" w:pos="8630"/></w:tabs>';
const SIGNED = 'w:author="Editor" w:date="2026-03-02T10:00:00Z"';

/** Edits that give the report what python-docx has no calls for. */
export const EXTRAS = [
  ["bookmark", "Summary", "Summary", "_Toc1"],
  ["bookmark", "Demand", "Demand", "_Toc2"],
  ...[
    p(fieldStart('TOC \\o "1-1" \\h \\z \\u') + contentsLine("Summary", "_Toc1"), TAB),
    p(contentsLine("Demand", "_Toc2"), TAB),
    p(fieldPart("end")),
  ].map((xml) => ["add_xml", "Opening a second clinic", xml]),
  ...[
    p(run("As said under ") + field("REF _Toc2 \\h", "Demand") + run(", on page ") + field("PAGE", 1)),
    p(
      run(
        "Set in Arial. ",
        '<w:rFonts w:ascii="Arial" w:hAnsi="Arial"/><w:color w:val="1F4E79"/><w:sz w:val="21"/>',
      ) +
        run("Marked in yellow. ", '<w:highlight w:val="yellow"/>') +
        run("Écrit en français.", '<w:smallCaps/><w:lang w:val="fr-FR"/>'),
      '<w:keepNext/><w:shd w:val="clear" w:color="auto" w:fill="EEEEEE"/><w:spacing w:before="120" w:line="360" w:lineRule="auto"/><w:ind w:left="567" w:hanging="283"/><w:jc w:val="both"/>',
    ),
    p(
      `${run("Client: ")}<w:sdt><w:sdtPr><w:alias w:val="Client"/><w:tag w:val="client"/><w:id w:val="71"/><w:text/></w:sdtPr><w:sdtContent>${run("Northern Trust")}</w:sdtContent></w:sdt>`,
    ),
    p(
      `<w:ins w:id="81" ${SIGNED}>${run("This paragraph is proposed.")}</w:ins>`,
      `<w:rPr><w:ins w:id="82" ${SIGNED}/></w:rPr>`,
    ),
    p(run("The hours are these.")),
    table(
      [
        `<w:trPr><w:tblHeader/></w:trPr>${textCell("Opening hours", '<w:gridSpan w:val="2"/>').replace("3000", "6000")}`,
        textCell("Weekdays", '<w:vMerge w:val="restart"/>') + textCell("Mornings from eight"),
        cell(p(""), "<w:vMerge/>") + textCell("Evenings until seven"),
        textCell("Saturdays") +
          cell(table([textCell("Inner left") + textCell("Inner right")]).replaceAll("3000", "1300") + p("")),
      ],
      `<w:tblBorders>${borders}</w:tblBorders>`,
    ),
    p(run("Hours may change.")),
    p(run("This begins a page."), "<w:pageBreakBefore/>"),
    p(run("This is set as a list."), '<w:pStyle w:val="List2"/>'),
  ].map((xml) => ["add_xml", "Two private", xml]),
  ["add_list", "All sums", "lowerLetter", ["Tax is included.", "Inflation is not."]],
  ["add_page_break", "Quotes are"],
  ["footer", "Second clinic"],
  ["add_landscape_section", "Appendix"],
];
