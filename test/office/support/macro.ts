import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { escapeText } from "../../../src/merge/drivers/office/write-xml.ts";

const FILTERS = { docx: "MS Word 2007 XML", pptx: "Impress MS PowerPoint 2007 XML" };

const COMMON = `Dim document

Sub open_document(url)
  ' Without a window, LibreOffice can crash on the events that it handles between statements.
  EnableReschedule(False)
  Dim options(0) As New com.sun.star.beans.PropertyValue
  options(0).Name = "Hidden" : options(0).Value = True
  document = StarDesktop.loadComponentFromURL(url, "_blank", 0, options())
End Sub

Sub save_document(url, filter)
  Dim options(0) As New com.sun.star.beans.PropertyValue
  options(0).Name = "FilterName" : options(0).Value = filter
  document.storeToURL(url, options())
End Sub`;

/**
 * For each job, opens the file `from` in LibreOffice as `document`, runs `statements` of Basic, which may call
 * `routines`, and saves it as `to`, if any. Returns the lines that they wrote with `Print #1`, and throws if one fails.
 */
export async function runMacro(routines, jobs, folder) {
  const [profile, log] = [join(folder, "libreoffice-profile"), join(folder, "macro.log")];
  const soffice = (argument) =>
    promisify(execFile)("soffice", [
      `-env:UserInstallation=${pathToFileURL(profile)}`,
      "--headless",
      argument,
    ]);
  const module = join(profile, "user/basic/Standard/Module1.xba");
  if (!existsSync(module)) await soffice("--terminate_after_init");
  const calls = jobs.flatMap(({ from, statements, to }) => [
    `open_document("${pathToFileURL(from)}")`,
    ...statements,
    ...(to ? [`save_document("${pathToFileURL(to)}", "${FILTERS[to.slice(-4)]}")`] : []),
    "document.close(True)",
  ]);
  const code = `${COMMON}\n${routines}
Sub Main
Open "${log}" For Output As #1
On Error GoTo failed
${calls.join("\n")}
GoTo done
failed:
Print #1, "Failed at line " & Erl & ": " & Error
done:
Close #1
StarDesktop.terminate()
End Sub`;
  writeFileSync(
    module,
    `<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">${escapeText(code)}</script:module>`,
  );
  await soffice("macro:///Standard.Module1.Main");
  const output = readFileSync(log, "utf8");
  const failure = /^Failed at line (\d+).*/ms.exec(output);
  if (failure) throw new Error(`${failure[0]}${code.split("\n")[Number(failure[1]) - 1]}`);
  return output.split("\n").slice(0, -1);
}
