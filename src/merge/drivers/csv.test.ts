import { describe } from "vitest";
import { casesFor } from "../../../test/support/merging.ts";

const { merges, conflicts } = casesFor("t.csv");
const stock = "item,qty,unit\nrope,1,m\ntar,2,kg\noil,3,l\n";

describe("rows", () => {
  merges("one deleted, the next edited", stock, ["rope,1,m\n", ""], ["2", "7"]);
  merges(
    "two added in the middle",
    stock,
    ["tar", "wax,4,kg\ntar"],
    ["tar", "ink,5,l\ntar"],
    ["tar", "wax,4,kg\nink,5,l\ntar"],
  );
  merges(
    "a key of two columns",
    "region,quarter,sales,cost\nN,Q1,1,1\nN,Q2,1,1\nS,Q1,1,1\n",
    "region,quarter,sales,cost\nS,Q1,1,1\nN,Q2,2,1\nN,Q1,1,1\n",
    ["N,Q2,1,1", "N,Q2,1,3"],
    "region,quarter,sales,cost\nS,Q1,1,1\nN,Q2,2,3\nN,Q1,1,1\n",
  );
  merges(
    "a key that is not first",
    "qty,sku,note\n1,a,x\n1,b,x\n",
    "qty,sku,note\n5,b,x\n1,a,x\n",
    ["b,x", "b,y"],
    "qty,sku,note\n5,b,y\n1,a,x\n",
  );
  merges(
    "a name changed under its id",
    "id,name,role\n1,Ann,read\n2,Bob,read\n",
    ["Ann", "Anna"],
    ["Ann,read", "Ann,admin"],
    ["Ann,read", "Anna,admin"],
  );
  merges(
    "events of one day",
    "date,event\n2026-01-01,began\n",
    ["began\n", "began\n2026-01-02,called\n"],
    ["began\n", "began\n2026-01-02,wrote\n"],
    ["began\n", "began\n2026-01-02,called\n2026-01-02,wrote\n"],
  );
  merges(
    "one record added by both",
    "id,n\n1,a\n",
    "id,n\n1,a\n2,b\n",
    "id,n\n1,a\n2,b\n3,c\n",
    "id,n\n1,a\n2,b\n3,c\n",
  );
  merges(
    "without a header",
    "1,5,6\n2,7,8\n",
    "0,1,1\n1,9,6\n2,7,8\n",
    ["5,6", "5,4"],
    "0,1,1\n1,9,4\n2,7,8\n",
  );
  merges(
    "without a header or numbers",
    "tar,kg\nrope,m\n",
    "rope,m\ntar,kg\n",
    ["kg", "t"],
    "rope,m\ntar,t\n",
  );
  merges(
    "years in the header",
    "item,2024,2025\nrope,1,2\n",
    "item,2024,2025,2026\nrope,1,2,3\n",
    ["1,2", "9,2"],
    "item,2024,2025,2026\nrope,9,2,3\n",
  );
  merges(
    "the later date",
    "id,a,b,updated\nx,1,1,2026-01-01\n",
    ["1,1,2026-01-01", "2,1,2026-01-03"],
    ["1,1,2026-01-01", "1,2,2026-01-02"],
    ["1,1,2026-01-01", "2,2,2026-01-03"],
  );
  conflicts("one cell", stock, ["2", "3"], ["2", "4"], 'row "tar", column qty');
  conflicts("deleted, and edited", stock, ["tar,2,kg\n", ""], ["2", "4"], 'row "tar"');
  conflicts("replaced, and edited", stock, ["tar", "wax"], ["2", "4"], 'row "tar"');
  conflicts("one id added twice", "id,n\n1,a\n", "id,n\n1,a\n2,b\n", "id,n\n1,a\n2,c\n", 'row "2"');
  conflicts(
    "one day's figure added twice",
    "date,price\n2026-01-01,5\n",
    ["5\n", "5\n2026-01-02,6\n"],
    ["5\n", "5\n2026-01-02,7\n"],
  );
  merges(
    "ranks swapped",
    "rank,team,coach,home\n1,Red,tbd,Oslo\n2,Blue,tbd,Rome\n",
    "rank,team,coach,home\n1,Blue,tbd,Rome\n2,Red,tbd,Oslo\n",
    ["Red,tbd", "Red,Ann"],
    "rank,team,coach,home\n1,Blue,tbd,Rome\n2,Red,Ann,Oslo\n",
  );
  conflicts("numbered anew after a deletion", "id,name,qty\n1,Nut,5\n2,Bolt,5\n", "id,name,qty\n1,Bolt,5\n", [
    "Nut,5",
    "Nut,9",
  ]);
  conflicts(
    "numbered anew",
    "#,task,done\n1,call,no\n2,sign,no\n",
    "#,task,done\n1,plan,no\n2,call,no\n3,sign,no\n",
    ["sign,no", "sign,yes"],
  );
  conflicts("one of equal rows", "a,b\nx,1\nx,1\n", "a,b\nx,1\n", "a,b\nx,2\nx,1\n");
});

describe("columns", () => {
  const priced = "item,qty,unit,price\nrope,1,m,5\ntar,2,kg,6\noil,3,l,7\n";
  merges("added, and a row deleted", stock, priced, ["tar,2,kg\n", ""], priced.replace("tar,2,kg,6\n", ""));
  merges(
    "added, and the rows sorted",
    stock,
    priced,
    "item,qty,unit\noil,3,l\nrope,1,m\ntar,2,kg\n",
    "item,qty,unit,price\noil,3,l,7\nrope,1,m,5\ntar,2,kg,6\n",
  );
  merges("one added by each", "id,a\nx,1\n", "id,a,b\nx,1,2\n", "id,a,c\nx,1,3\n", "id,a,b,c\nx,1,2,3\n");
  merges("renamed, and edited", stock, ["qty", "amount"], ["2", "7"]);
  merges("renamed, and a row added", stock, ["qty", "amount"], ["l\n", "l\nwax,4,kg\n"]);
  merges("the key renamed", stock, ["item", "product"], ["2", "7"]);
  conflicts(
    "deleted, and a row added",
    stock,
    "item,qty\nrope,1\ntar,2\noil,3\n",
    ["l\n", "l\nwax,4,kg\n"],
    'row "wax", column unit',
  );
  conflicts(
    "reworked, and a row added",
    "item,cost\nA,10\n",
    "item,Cost (USD)\nA,10.00\n",
    "item,cost\nA,10\nB,20\n",
  );
  conflicts(
    "replaced, and edited",
    "id,cost\nx,1\n",
    "id,weight\nx,9\n",
    "id,cost\nx,2\n",
    'row "x", column cost',
  );
  conflicts(
    "one added twice, with other values",
    "id,a\nx,1\n",
    "id,a,b\nx,1,2\n",
    "id,a,b\nx,1,3\n",
    'row "x", column b',
  );
  conflicts("renamed twice", stock, ["qty", "amount"], ["qty", "count"], "column qty, name");
  conflicts("added, and a row's key corrected", stock, priced, ["tar", "tars"]);
  conflicts(
    "swapped without a header",
    "1,5,6\n2,7,8\n",
    "1,6,5\n2,8,7\n",
    "1,5,6\n2,7,8\n3,1,2\n",
    "the columns",
  );
});

describe("as people save them", () => {
  merges(
    "quoted anew",
    stock,
    stock.replace(/\w+/g, '"$&"'),
    ["2", "7"],
    stock.replace(/\w+/g, '"$&"').replace('"2"', "7"),
  );
  merges(
    "another separator",
    stock,
    stock.replaceAll(",", ";"),
    ["2", '"2,5"'],
    stock.replaceAll(",", ";").replace("2", "2,5"),
  );
  merges(
    "a title, empty rows and a note",
    "Stock,,\n,,\nitem,qty,unit\nrope,1,m\n\ntar,2,kg\nSource: us\n",
    ["Stock", "Stores", "1", "5"],
    [",m", ",cm", "us", "them"],
  );
  merges("a line that names the separator", "sep=;\na;b;c\nx;1;2\n", ["1", "3"], ["2", "4"]);
  merges(
    "LF in cells and CRLF after rows",
    'a,b,c\r\nx,"1\n2",3\r\n',
    ["2", "5"],
    ["3\r\n", "4\r\ny,0,0\r\n"],
  );
  merges("inches", 'a,b,c\nx,5" nail,1\n', ["5", "6"], [",1", ",2"]);
  const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll(",", "\t")}`, "utf16le");
  merges(
    "UTF-16",
    utf16("a,b,c\r\né,1,2\r\n"),
    utf16("a,b,c\r\né,3,2\r\n"),
    utf16("a,b,c\r\né,1,4\r\n"),
    utf16("a,b,c\r\né,3,4\r\n"),
  );
  const legacy = (text) => Buffer.from(text, "latin1");
  merges(
    "converted to UTF-8, and appended to",
    legacy("a,b\nRené,1\n"),
    "a,b\nRené,1\n",
    legacy("a,b\nRené,1\nZoë,2\n"),
    "a,b\nRené,1\nZoë,2\n",
  );
  conflicts(
    "two encodings",
    "a,b\nx,1\n",
    "a,b\nx,1\nRené,2\n",
    legacy("a,b\nx,1\nZoë,3\n"),
    "the whole file",
  );
});

describe("a table that both create", () => {
  merges("rows", undefined, "id,n\n1,a\n", "id,n\n2,b\n", "id,n\n1,a\n2,b\n");
  conflicts("other columns", undefined, "id,n\n1,a\n", "id,m\n2,b\n", "the columns");
});
