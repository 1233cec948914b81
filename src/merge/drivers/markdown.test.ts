import { describe } from "vitest";
import { casesFor } from "../../../test/support/merging.ts";

const { merges, conflicts } = casesFor("memo.md");

describe("sentences", () => {
  const memo =
    "# Memo\n\nSales rose in spring. Costs fell sharply. Cash is fine.\n\nWe plan to hire two people.\n";
  merges("neighbours", memo, ["rose", "doubled"], ["fell", "grew"]);
  merges("one deleted, the next edited", memo, ["Sales rose in spring. ", ""], ["fell", "grew"]);
  merges(
    "one rewritten, the last edited",
    memo,
    ["Sales rose in spring.", "It was a very good year all round."],
    ["fine", "tight"],
  );
  merges("one split in two", memo, ["rose in spring.", "rose. That was in spring."], ["fine", "tight"]);
  merges(
    "both add at the end",
    memo,
    ["fine.", "fine. Debt is low."],
    ["fine.", "fine. Tax is due."],
    ["fine.", "fine. Debt is low. Tax is due."],
  );
  merges(
    "an only sentence edited, and one added",
    memo,
    ["two", "three"],
    ["people.", "people. One starts in May."],
  );
  merges(
    "moved, and edited",
    memo,
    ["Sales rose in spring. ", "", "fine.", "fine. Sales rose in spring."],
    ["rose", "doubled"],
  );
  merges("the paragraph split", memo, ["sharply. ", "sharply.\n\n"], ["fine", "tight"]);
  merges(
    "the paragraph split, and one added after it",
    memo,
    ["sharply. ", "sharply.\n\n"],
    ["\nWe plan", "\nTax is due.\n\nWe plan"],
  );
  merges(
    "the paragraph split, and one added before it",
    memo,
    ["spring. ", "spring.\n\n"],
    ["Memo\n\n", "Memo\n\nTax is due.\n\n"],
  );
  for (const next of ["The Board", "Payment is", "It was"])
    merges(
      `after a firm's name: ${next}`,
      `We pay 10 to Acme Ltd. ${next} in cash.\n`,
      ["10", "12"],
      ["cash", "shares"],
    );
  conflicts("a firm's name first", "Acme Ltd. London pays in cash.\n", ["Acme", "Bolt"], ["cash", "shares"]);
  const plan = "# Now\n\nTwo practices closed last winter.\n\nCash is fine.\n\n# Later\n\nWe plan to hire.\n";
  const moved = [
    "Two practices closed last winter.\n\n",
    "",
    "hire.\n",
    "hire.\n\nTwo practices closed last spring.\n",
  ];
  for (const [name, winner] of Object.entries({ edited: ["Two", "Five"], deleted: moved.slice(0, 2) }))
    merges(`one ${name} wins over one moved and edited`, plan, moved, winner, winner, { winner: "mine" });
  const joined = [
    "Two practices closed last winter.\n\n",
    "",
    "hire.\n",
    "hire. Two practices closed last spring.\n",
  ];
  merges("an edit wins over a move into another paragraph", plan, joined, ["Two", "Five"], ["Two", "Five"], {
    winner: "mine",
  });
  merges("two paragraphs joined", memo, ["fine.\n\n", "fine. "], ["two", "three"]);
  merges(
    "paragraphs swapped",
    "One is first.\n\nTwo is next.\n",
    "Two is next.\n\nOne is first.\n",
    ["first", "early"],
    "Two is next.\n\nOne is early.\n",
  );
  merges(
    "a paragraph deleted, and one added after it",
    memo,
    ["\nWe plan to hire two people.\n", ""],
    ["people.\n", "people.\n\nThanks.\n"],
    ["We plan to hire two people.", "Thanks."],
  );
  merges(
    "two paragraphs added at one place",
    memo,
    ["We plan", "Debt is low.\n\nWe plan"],
    ["We plan", "Tax is due.\n\nWe plan"],
    ["We plan", "Debt is low.\n\nTax is due.\n\nWe plan"],
  );
  merges("wrapped anew", memo, ["Costs fell sharply. ", "Costs fell\nsharply. "], ["fine", "tight"]);
  merges("after a no-break space", "It rose.\u00a0We won.\n", ["rose", "fell"], ["won", "lost"]);
  merges("in a quotation", "> It rose. It was\n> very good. We won.\n", ["rose", "fell"], ["won", "lost"]);
  merges(
    "with marks after the stop",
    '**It rose.** "We won." Then[^1] it fell.\n',
    ["rose", "grew"],
    ["won", "lost"],
  );
  for (const [script, first, second] of [
    ["Japanese", "売上が増えた。", "費用が減った。"],
    ["Hindi", "बिक्री बढ़ी। ", "लागत घटी।"],
    ["Arabic", "هل ارتفعت المبيعات؟ ", "انخفضت التكاليف."],
    ["Russian", "Продажи выросли. ", "Затраты упали."],
  ]) {
    merges(
      script,
      `${first}${second}\n`,
      [first.slice(0, 2), `${first.slice(0, 2)}1`],
      [second.slice(0, 3), `${second.slice(0, 3)}2`],
    );
  }
  merges(
    "two findings with one verdict",
    "Start.\n",
    "Start.\n\nI read A.\n\nNo issues.\n",
    "Start.\n\nI read B.\n\nNo issues.\n",
    "Start.\n\nI read A.\n\nNo issues.\n\nI read B.\n\nNo issues.\n",
  );
  merges(
    "two footnotes",
    "A.\n\n[^1]: x\n",
    ["x\n", "x\n[^a]: y\n"],
    ["x\n", "x\n[^b]: z\n"],
    ["x\n", "x\n[^a]: y\n[^b]: z\n"],
  );
  conflicts(
    "one footnote's name twice",
    "A.\n\n[^1]: x\n",
    ["x\n", "x\n[^2]: y\n"],
    ["x\n", "x\n[^2]: z\n"],
    'definition "^2"',
  );
  conflicts("one sentence", memo, ["Sales", "Profits"], ["spring", "May"], "paragraph 1, sentence 1");
  conflicts("one wrapped sentence", "We will pay 10 million\nin cash.\n", ["10", "12"], ["cash", "shares"]);
  for (const middle of [
    "to Dr. Smith",
    "to J. Smith",
    "to Acme Inc. Chairman Lee",
    "to Acme Co. Ltd.",
    "to U.S. Steel",
    "e.g. Acme",
    "am 3. Mai",
    "or 4.5 more",
    "[as agreed. See](a.md)",
    "`a. B`",
  ]) {
    conflicts(
      `one sentence with ${middle}`,
      `We pay 10 ${middle} in cash.\n`,
      ["10", "12"],
      ["cash", "shares"],
    );
  }
  conflicts("a sentence deleted, and edited", memo, [" Costs fell sharply.", ""], ["sharply", "a little"]);
  conflicts(
    "a paragraph deleted, and added to",
    memo,
    ["\nWe plan to hire two people.\n", ""],
    ["people.", "people. Both in May."],
  );
  conflicts(
    "a paragraph replaced, and added to",
    memo,
    ["We plan to hire two people.", "Nothing else changes."],
    ["people.", "people. Both in May."],
  );
  conflicts(
    "another subject in the same words",
    "Acme is late. We will pay.\n\nBolt is late. We will pay.\n",
    ["Acme", "Crux"],
    ["We will pay", "We will not pay"],
  );
});

describe("lists", () => {
  const list = "# Fruit\n\n- pears\n- apples\n- cherries\n\nThat is all.\n";
  const sorted = ["- pears\n", "", "cherries\n", "cherries\n- pears\n"];
  merges("sorted, and edited", list, sorted, ["pears", "pears (ripe)"]);
  merges("sorted, and one deleted", list, sorted, ["- apples\n", ""]);
  merges(
    "sorted, and one appended",
    list,
    sorted,
    ["cherries\n", "cherries\n- figs\n"],
    ["- pears\n", "", "cherries\n", "cherries\n- pears\n- figs\n"],
  );
  merges(
    "one deleted, and one added after it",
    list,
    ["- apples\n", ""],
    ["apples\n", "apples\n- figs\n"],
    ["apples", "figs"],
  );
  merges(
    "every item deleted between them",
    "Buy:\n\n- a\n- b\n\nEnd.\n",
    ["- a\n", ""],
    ["- b\n", ""],
    "Buy:\n\nEnd.\n",
  );
  merges(
    "other bullets",
    list,
    list.replaceAll("- ", "* "),
    ["apples", "green apples"],
    list.replaceAll("- ", "* ").replace("apples", "green apples"),
  );
  merges(
    "an item edited, and given a child",
    list,
    ["apples", "green apples"],
    ["apples\n", "apples\n  - six\n"],
  );
  merges(
    "two first children",
    list,
    ["apples\n", "apples\n  - six\n"],
    ["apples\n", "apples\n  - red\n"],
    ["apples\n", "apples\n  - six\n  - red\n"],
  );
  merges(
    "a child and a sibling",
    list,
    ["apples\n", "apples\n- figs\n"],
    ["apples\n", "apples\n  - red\n"],
    ["apples\n", "apples\n  - red\n- figs\n"],
  );
  merges(
    "two first items",
    "## Risks\n\n## Plans\n",
    ["Risks\n", "Risks\n- Debt\n"],
    ["Risks\n", "Risks\n- Tax\n"],
    ["Risks\n", "Risks\n- Debt\n- Tax\n"],
  );
  merges(
    "numbers go on counting",
    "1. Call\n2. Sign\n\nEnd.\n",
    ["Sign\n", "Sign\n3. Pay\n"],
    ["Sign\n", "Sign\n3. File\n"],
    ["Sign\n", "Sign\n3. Pay\n4. File\n"],
  );
  merges(
    "renumbered, and edited",
    "1. Call Ann\n2. Sign it\n",
    "1. Plan\n2. Call Ann\n3. Sign it\n",
    ["Sign it", "Sign it twice"],
    "1. Plan\n2. Call Ann\n3. Sign it twice\n",
  );
  merges(
    "neighbouring ticks",
    "- [ ] Call\n- [ ] Sign\n",
    ["[ ] Call", "[x] Call"],
    ["[ ] Sign", "[x] Sign"],
  );
  merges(
    "an item stays above a new lead-in",
    "Approved:\n- Acme\n",
    ["Acme\n", "Acme\n\nRejected:\n- Bolt\n"],
    ["Acme\n", "Acme\n- Crux\n"],
    "Approved:\n- Acme\n- Crux\n\nRejected:\n- Bolt\n",
  );
  for (const label of ["Rejected:", "**Rejected**", "Rejected"]) {
    merges(
      `an item stays above ${label}`,
      "Approved:\n- A\n",
      `Approved:\n- A\n${label}\n- B\n`,
      "Approved:\n- A\n- C\n",
      `Approved:\n- A\n- C\n${label}\n- B\n`,
    );
  }
  conflicts(
    "put under a new heading, and added to",
    "## Next\n- Faster search\n",
    ["Next\n", "Next\n\n## 1.1\n"],
    ["search\n", "search\n- Dark mode\n"],
  );
  conflicts(
    "one field added twice",
    "- Owner: Ann\n",
    ["Ann\n", "Ann\n- Due: May 1\n"],
    ["Ann\n", "Ann\n- Due: June 9\n"],
  );
  merges(
    "entries under one label",
    "- Ann: hi\n",
    ["hi\n", "hi\n- Ann: one\n"],
    ["hi\n", "hi\n- Ann: two\n"],
    ["hi\n", "hi\n- Ann: one\n- Ann: two\n"],
  );
  merges("padded numbers stay", "01. Buy milk\n02. Buy tea\n", ["milk", "cream"], ["tea", "coffee"]);
  merges(
    "dates are not counted on",
    "1. Mai Abgabe\n2. Mai Termin\n",
    ["Termin\n", "Termin\n3. Mai Reise\n"],
    ["Termin\n", "Termin\n3. Mai Feier\n"],
    ["Termin\n", "Termin\n3. Mai Reise\n3. Mai Feier\n"],
  );
  conflicts("a number that says something", "15. März Abgabe\n", ["15", "16"], ["15", "17"]);
  conflicts(
    "an item past the parser's depth",
    `${Array.from({ length: 30 }, (_, n) => `${"  ".repeat(n)}- level ${n}\n`).join("")}${"  ".repeat(30)}- pay 55\n`,
    ["55", "66"],
    ["55", "99"],
  );
  const board = "## To do\n- Call the bank\n- Sign the lease\n\n## Done\n- Book a room\n";
  merges(
    "moved to another section, and edited",
    board,
    ["- Call the bank\n", "", "room\n", "room\n- Call the bank\n"],
    ["the bank", "the bank today"],
  );
  conflicts(
    "moved to two sections",
    `${board}\n## Dropped\n- Paint\n`,
    ["- Call the bank\n", "", "room\n", "room\n- Call the bank\n"],
    ["- Call the bank\n", "", "Paint\n", "Paint\n- Call the bank\n"],
  );
  conflicts("ticked, and reworded", "- [ ] Pay 10. Then file.\n", ["[ ]", "[x]"], ["file", "shred"]);
  conflicts(
    "deleted, and given a child",
    list,
    ["- apples\n", ""],
    ["apples\n", "apples\n  - six\n"],
    'item "apples"',
  );
  conflicts(
    "a list deleted with its lead-in, and added to",
    "Yes:\n- a\n\nNo:\n- b\n",
    ["\nNo:\n- b\n", ""],
    ["- b\n", "- b\n- c\n"],
  );
  conflicts(
    "one item added twice",
    list,
    ["- pears", "- figs\n- pears"],
    ["cherries\n", "cherries\n- figs\n"],
    'item "figs"',
  );
  conflicts("two orders", list, sorted, ["- cherries\n", "", "- pears", "- cherries\n- pears"], "the order");
});

describe("sections", () => {
  const plan =
    "# Plan\n\n## Risks\n\nDebt is high and rates may rise.\n\n- Leases\n\n## Steps\n\nWe sell the northern warehouse first.\n";
  merges("a new title", plan, ["# Plan", "# Roadmap"], ["high", "low"]);
  merges(
    "a heading reworded, and an item added",
    plan,
    ["## Risks", "## Key risks"],
    ["Leases\n", "Leases\n- Tax\n"],
  );
  merges("a heading replaced, and its text edited", plan, ["## Risks", "## Threats"], ["high", "low"]);
  merges(
    "a heading put above a paragraph that is edited",
    plan,
    ["We sell", "### First\n\nWe sell"],
    ["northern", "southern"],
  );
  merges(
    "a heading removed above a paragraph that is edited",
    plan,
    ["## Steps\n\n", ""],
    ["northern", "southern"],
  );
  merges("a heading made deeper", plan, ["## Steps", "### Steps"], ["northern", "southern"]);
  merges(
    "numbered anew",
    "## 1. Costs\n- rent\n\n## 2. Staff\n- two\n",
    ["## 2", "## 3", "## 1. Costs", "## 1. Aim\n- grow\n\n## 2. Costs"],
    ["rent\n", "rent\n- tax\n"],
  );
  merges(
    "text stays above a new subsection",
    plan,
    ["first.\n", "first.\n\n### Later\n\nWait.\n"],
    ["first.\n", "first.\n\nThen we buy.\n"],
    ["first.\n", "first.\n\nThen we buy.\n\n### Later\n\nWait.\n"],
  );
  merges(
    "a subsection stays above a new section",
    plan,
    ["first.\n", "first.\n\n## Notes\n\nNone.\n"],
    ["first.\n", "first.\n\n### Later\n\nWait.\n"],
    ["first.\n", "first.\n\n### Later\n\nWait.\n\n## Notes\n\nNone.\n"],
  );
  merges(
    "one new heading, with items from both",
    "# Log\n",
    "# Log\n\n## Monday\n- a\n",
    "# Log\n\n## Monday\n- b\n",
    "# Log\n\n## Monday\n- a\n- b\n",
  );
  merges(
    "underlined headings",
    "Yes\n---\n- a\n",
    ["a\n", "a\n\nNo\n---\n- b\n"],
    ["a\n", "a\n- c\n"],
    "Yes\n---\n- a\n- c\n\nNo\n---\n- b\n",
  );
  merges(
    "lines of a fenced block",
    "```sh\n# one\nmake\n\n# two\ntest\n```\n",
    ["make", "make all"],
    ["test", "test -v"],
  );
  conflicts("two lines added to a fenced block", "```\na\n```\n", ["a\n", "a\nb\n"], ["a\n", "a\nc\n"]);
  conflicts(
    "one new heading, with different text",
    "# Log\n",
    "# Log\n\n## Verdict\n\nBuy.\n",
    "# Log\n\n## Verdict\n\nSell.\n",
  );
  conflicts(
    "another section with the same form",
    "## Hiring\n- [ ] approved\n",
    ["Hiring", "Layoffs"],
    ["[ ]", "[x]"],
  );
  conflicts(
    "a section turned into its opposite, and added to",
    "## Approved\n- Acme\n",
    ["Approved", "Rejected"],
    ["Acme\n", "Acme\n- Bolt\n"],
  );
  conflicts(
    "steps that shifted",
    "## Step 1\n- mix flour\n\n## Step 2\n- bake bread\n",
    "## Step 1\n- wash hands\n\n## Step 2\n- mix flour\n\n## Step 3\n- bake bread\n",
    ["bread\n", "bread\n- for an hour\n"],
  );
});

describe("front matter", () => {
  const page = "---\ntitle: T\ntags: [a]\nupdated: 2026-03-01\n---\n\nBody.\n";
  merges("keys and body", page, ["T", "Title"], ["Body", "Text", "[a]", "[a, b]"]);
  merges("two tags", page, ["[a]", "[a, b]"], ["[a]", "[a, c]"], ["[a]", "[a, b, c]"]);
  merges(
    "the later date",
    page,
    ["03-01", "03-02"],
    ["03-01", "03-04T10:00:00Z"],
    ["03-01", "03-04T10:00:00Z"],
  );
  merges("added by one", "Body.\n", ["Body", "---\na: 1\n---\nBody"], ["Body.", "Body. More."]);
  conflicts(
    "any other date",
    page.replace("updated", "due"),
    ["03-01", "03-02"],
    ["03-01", "03-04"],
    'front matter, key "due"',
  );
});

describe("tables", () => {
  const table =
    "Asks:\n| Ask | Owner | Status |\n|---|:-:|---|\n| Leases | none | open |\n| Tax \\| VAT | ann | open |\n";
  merges("cells", table, ["ann", "bob"], ["ann | open", "ann | done"], ["ann | open", "bob | done"]);
  merges(
    "padded anew",
    table,
    ["| none |", "|  none  |", "|---|:", "|-------|:"],
    ["none | open", "none | done"],
    ["| none | open", "|  none  | done", "|---|:", "|-------|:"],
  );
  merges(
    "a column added without outer pipes",
    "a | b\n--|--\nx | 1\n",
    "a | b | c\n--|--|--\nx | 1 | p\n",
    ["1\n", "1\ny | 2\n"],
    "a | b | c\n--|--|--\nx | 1 | p\ny | 2|  |\n",
  );
  merges("without outer pipes", "a | b | c\n--|--|--\nx | 1 | 2\n", ["1", "3"], ["2", "4"]);
  merges(
    "a column added, and a row",
    table,
    [
      "Status |",
      "Status | Due |",
      ":|---|",
      ":|---|--:|",
      "none | open |",
      "none | open | May |",
      "ann | open |",
      "ann | open | June |",
    ],
    `${table}| HR | cy | open |\n`,
    "Asks:\n| Ask | Owner | Status | Due |\n|---|:-:|---|--:|\n| Leases | none | open | May |\n| Tax \\| VAT | ann | open | June |\n| HR | cy | open |  |\n",
  );
  conflicts(
    "a cell",
    table,
    ["none | open", "none | done"],
    ["none | open", "none | late"],
    'row "Leases", column Status',
  );
  conflicts(
    "one row added twice",
    table,
    `${table}| HR | cy | open |\n`,
    `${table}| HR | di | open |\n`,
    'row "HR"',
  );
});

describe("a note that both create", () => {
  merges(
    "items",
    undefined,
    "# Risks\n- Debt\n- Tax\n",
    "# Risks\n- Tax\n- Leases\n",
    "# Risks\n- Debt\n- Tax\n- Leases\n",
  );
  merges(
    "rows",
    undefined,
    "| a | b |\n|-|-|\n| x | 1 |\n",
    "| a | b |\n|-|-|\n| y | 2 |\n",
    "| a | b |\n|-|-|\n| x | 1 |\n| y | 2 |\n",
  );
  merges(
    "sections",
    undefined,
    "# Notes\n\n## A\n\nOne.\n",
    "# Notes\n\n## B\n\nTwo.\n",
    "# Notes\n\n## A\n\nOne.\n\n## B\n\nTwo.\n",
  );
  conflicts("text", undefined, "# Verdict\n\nBuy.\n", "# Verdict\n\nSell.\n");
  conflicts("lines", undefined, "one\n", "two\n");
  conflicts("other headings", undefined, "# Risks\n- Debt\n", "# Plans\n- Sell\n");
});

describe("plain text", () => {
  const { merges, conflicts } = casesFor("notes.txt");
  merges("the first and last of three lines", "one\ntwo\nthree\n\nEnd.\n", ["one", "1"], ["three", "3"]);
  merges("an only line replaced, and one appended", "one\n", ["one", "uno"], ["\n", "\ntwo\n"]);
  merges("neighbouring short lines", "1\nbad\n3\n4\n", ["bad", "2"], ["3", "good"]);
  merges(
    "sorted lines",
    "pears\napples\nfigs\n",
    "apples\nfigs\npears\n",
    ["pears", "pears x2"],
    "apples\nfigs\npears x2\n",
  );
  merges(
    "a line stays above a new label",
    "Approved:\nAcme\n",
    ["Acme\n", "Acme\nRejected:\nBolt\n"],
    ["Acme\n", "Acme\nCrux\n"],
    "Approved:\nAcme\nCrux\nRejected:\nBolt\n",
  );
  merges(
    "appends, beside an edit",
    "started\nread the lease\n",
    ["started", "began", "lease\n", "lease\nsigned\n"],
    ["lease\n", "lease\nfiled\n"],
    "began\nread the lease\nsigned\nfiled\n",
  );
  conflicts(
    "a label deleted, and added to",
    "Approved:\nAcme\nRejected:\nBolt\n",
    ["Rejected:\nBolt\n", ""],
    ["Bolt\n", "Bolt\nCrux\n"],
  );
  conflicts(
    "values that changed places",
    "User Ann\nRole read\nUser Bob\nRole admin\n",
    "User Ann\nRole admin\nUser Bob\nRole write\n",
    ["admin", "none"],
  );
});

describe("undo", () => {
  const undo = { undo: true };
  merges(
    "an item with later ones",
    "# L\n\n- a\n\nEnd.\n",
    ["- a\n", "- a\n- b\n"],
    "# L\n\nEnd.\n",
    "# L\n\n- b\n\nEnd.\n",
    undo,
  );
  merges(
    "what was mended by hand",
    "One is 2. Two is 3.\n",
    ["2", "1"],
    "One is 1. Two is 2.\n",
    "One is 1. Two is 2.\n",
    undo,
  );
  merges("a file's creation", "- a\n", "- a\n- b\n", "", "- b\n", undo);
  conflicts(
    "a section that others added to",
    "# A\n- a\n# B\n- b\n",
    ["- b\n", "- b\n- c\n"],
    "# A\n- a\n",
    'section "B"',
    undo,
  );
});

describe("when mine wins", () => {
  const winner = { winner: "mine" };
  const [alpha, bravo] = ["Name: alpha\nScore: 1\n", "Name: bravo\nScore: 1\n"];
  const edited = alpha.replace("1", "77") + bravo;
  merges(
    "rearranged lines stay together",
    `${alpha}${bravo}\nEnd.\n`,
    `${bravo}${alpha}\nDone.\n`,
    `${edited}\nEnd.\n`,
    `${edited}\nDone.\n`,
    winner,
  );
  const short = "# Plan\n\n## Risks\n\nNone known.\n\n## Steps\n\n- apples\n  - six\n- figs\n";
  const table = ["known.\n", "known.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"];
  for (const [name, theirs, mine, kept, where] of [
    ["a heading extended and reworded", ["Risks", "Key risks"], ["Risks", "Dangers"], table, /heading$/],
    ["a heading reworded twice", ["Risks", "Threats"], ["Risks", "Dangers"], table, /heading$/],
    ["a heading reworded alike", ["Risks", "Dangers"], ["Risks", "Dangers"], table, /heading$/],
    [
      "an item reworded twice",
      ["apples", "pears"],
      ["apples", "plums"],
      ["six\n", "six\n  - ripe\n"],
      /"apples"$/,
    ],
  ]) {
    const edits = [...theirs, ...kept];
    conflicts(name, short, edits, mine, where);
    merges(`${name}: their addition under it stays`, short, edits, mine, [...mine, ...kept], winner);
    merges(`${name}: my addition under it stays`, short, mine, edits, [...mine, ...kept], {
      winner: "theirs",
    });
  }
  const retitled = ["Risks", "Dangers"];
  merges(
    "a section that they replaced is not put under my heading",
    short,
    ["Risks\n\nNone known.", "Budget\n\nRent is due."],
    retitled,
    retitled,
    winner,
  );
  const board = "## New\n- Acme Ltd\n\n## Yes\n- Bolt\n\n## No\n- Crux\n";
  const movedAfter = (item) => ["- Acme Ltd\n", "", `${item}\n`, `${item}\n- Acme Ltd\n`];
  merges(
    "an item is only where I moved it",
    board,
    movedAfter("Bolt"),
    movedAfter("Crux"),
    movedAfter("Crux"),
    winner,
  );
});
