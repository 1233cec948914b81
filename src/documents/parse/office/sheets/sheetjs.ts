import * as sheetjs from "@e965/xlsx";
import * as codePages from "@e965/xlsx/dist/cpexcel.full.mjs";

// Older files keep their text in the code page of the machine that wrote them.
sheetjs.set_cptable(codePages);

export { sheetjs };
