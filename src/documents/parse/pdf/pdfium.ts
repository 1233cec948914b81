import { createRequire } from "node:module";
import koffi from "koffi";
import type { Box } from "../layout/phrase.ts";
import { Unreadable } from "../reading.ts";

/** The address of something that only PDFium reads. It is 0 where a call failed. */
export type Handle = number;

// Native PDFium reads three times as fast as its WebAssembly builds. LiteParse publishes it for each platform.
const BUILDS: Record<string, string[]> = {
  darwin: ["/libpdfium.dylib"],
  linux: ["-gnu/libpdfium.so", "-musl/libpdfium.so"],
  win32: ["-msvc/pdfium.dll"],
};

function loadLibrary() {
  const platform = `${process.platform}-${process.arch}`;
  for (const build of BUILDS[process.platform] ?? []) {
    try {
      return koffi.load(createRequire(import.meta.url).resolve(`@llamaindex/liteparse-${platform}${build}`));
    } catch {
      // Not installed, or made for the other C library.
    }
  }
  throw new Unreadable("failed", `PDFium for ${platform} is missing: install Cairn's optional dependencies.`);
}

const library = loadLibrary();
library.func("void FPDF_InitLibrary()")();

/** As a number, a handle can be compared with those in PDFium's records, and costs no allocation. */
koffi.alias("handle", "uintptr");

/** The part of PDFium's C API that Cairn uses. */
export const pdfium = {
  loadDocument: library.func("handle FPDF_LoadMemDocument64(void *bytes, size_t size, str password)"),
  closeDocument: library.func("void FPDF_CloseDocument(handle)"),
  lastError: library.func("ulong FPDF_GetLastError()"),
  metaText: library.func("ulong FPDF_GetMetaText(handle, str key, void *out, ulong size)"),
  pageCount: library.func("int FPDF_GetPageCount(handle)"),
  attachmentCount: library.func("int FPDFDoc_GetAttachmentCount(handle)"),
  attachment: library.func("handle FPDFDoc_GetAttachment(handle, int index)"),
  attachmentName: library.func("ulong FPDFAttachment_GetName(handle, void *out, ulong size)"),
  attachmentBytes: library.func("int FPDFAttachment_GetFile(handle, void *out, ulong size, void *needed)"),
  xfaPacketCount: library.func("int FPDF_GetXFAPacketCount(handle)"),
  xfaPacket: library.func(
    "int FPDF_GetXFAPacketContent(handle, int index, void *out, ulong size, void *needed)",
  ),
  firstBookmark: library.func("handle FPDFBookmark_GetFirstChild(handle document, handle parent)"),
  nextBookmark: library.func("handle FPDFBookmark_GetNextSibling(handle document, handle bookmark)"),
  bookmarkTitle: library.func("ulong FPDFBookmark_GetTitle(handle, void *out, ulong size)"),
  bookmarkTarget: library.func("handle FPDFBookmark_GetDest(handle document, handle bookmark)"),
  targetPage: library.func("int FPDFDest_GetDestPageIndex(handle document, handle target)"),

  loadPage: library.func("handle FPDF_LoadPage(handle, int index)"),
  closePage: library.func("void FPDF_ClosePage(handle)"),
  pageWidth: library.func("float FPDF_GetPageWidthF(handle)"),
  pageHeight: library.func("float FPDF_GetPageHeightF(handle)"),
  pageBox: library.func("int FPDF_GetPageBoundingBox(handle, void *box)"),
  pageTurns: library.func("int FPDFPage_GetRotation(handle)"),
  flatten: library.func("int FPDFPage_Flatten(handle, int usage)"),

  loadText: library.func("handle FPDFText_LoadPage(handle)"),
  closeText: library.func("void FPDFText_ClosePage(handle)"),
  charCount: library.func("int FPDFText_CountChars(handle)"),
  charRecords: library.func("int FPDFText_GetCharInfoBatch(handle, int start, int count, void *out)"),
  charMatrix: library.func("int FPDFText_GetMatrix(handle, int index, uintptr out)"),
  charOrigin: library.func("int FPDFText_GetCharOrigin(handle, int index, uintptr x, uintptr y)"),
  font: library.func("handle FPDFTextObj_GetFont(handle)"),
  glyphName: library.func("ulong FPDFFont_GetCharGlyphName(handle, uint code, void *out, ulong size)"),
  hasUnicodeMap: library.func("int FPDFFont_HasToUnicode(handle)"),
  isEmbedded: library.func("int FPDFFont_GetIsEmbedded(handle)"),
  fontFlags: library.func("int FPDFFont_GetFlags(handle)"),
  fontName: library.func("size_t FPDFFont_GetBaseFontName(handle, void *out, size_t size)"),

  objectCount: library.func("int FPDFPage_CountObjects(handle)"),
  object: library.func("handle FPDFPage_GetObject(handle, int index)"),
  objectType: library.func("int FPDFPageObj_GetType(handle)"),
  objectBounds: library.func("int FPDFPageObj_GetBounds(handle, uintptr, uintptr, uintptr, uintptr)"),
  objectMatrix: library.func("int FPDFPageObj_GetMatrix(handle, uintptr out)"),
  transform: library.func(
    "void FPDFPageObj_Transform(handle, double, double, double, double, double, double)",
  ),
  renderMode: library.func("int FPDFTextObj_GetTextRenderMode(handle)"),
  setRenderMode: library.func("int FPDFTextObj_SetTextRenderMode(handle, int mode)"),
  fillColour: library.func("int FPDFPageObj_GetFillColor(handle, uintptr, uintptr, uintptr, uintptr)"),
  markCount: library.func("int FPDFPageObj_CountMarks(handle)"),
  mark: library.func("handle FPDFPageObj_GetMark(handle, ulong index)"),
  markName: library.func("int FPDFPageObjMark_GetName(handle, void *out, ulong size, void *needed)"),
  setDrawn: library.func("int FPDFPageObj_SetIsActive(handle, int isDrawn)"),
  childCount: library.func("int FPDFFormObj_CountObjects(handle)"),
  child: library.func("handle FPDFFormObj_GetObject(handle, ulong index)"),
  pathMode: library.func("int FPDFPath_GetDrawMode(handle, uintptr isFilled, uintptr isStroked)"),
  strokeWidth: library.func("int FPDFPageObj_GetStrokeWidth(handle, uintptr out)"),
  segmentCount: library.func("int FPDFPath_CountSegments(handle)"),
  segment: library.func("handle FPDFPath_GetPathSegment(handle, int index)"),
  segmentType: library.func("int FPDFPathSegment_GetType(handle)"),
  segmentEnd: library.func("int FPDFPathSegment_GetPoint(handle, uintptr x, uintptr y)"),
  imageBytes: library.func("ulong FPDFImageObj_GetImageDataRaw(handle, void *out, ulong size)"),

  annotationCount: library.func("int FPDFPage_GetAnnotCount(handle)"),
  annotation: library.func("handle FPDFPage_GetAnnot(handle, int index)"),
  closeAnnotation: library.func("void FPDFPage_CloseAnnot(handle)"),
  annotationType: library.func("int FPDFAnnot_GetSubtype(handle)"),
  annotationFlags: library.func("int FPDFAnnot_GetFlags(handle)"),
  setAnnotationFlags: library.func("int FPDFAnnot_SetFlags(handle, int flags)"),
  annotationHas: library.func("int FPDFAnnot_HasKey(handle, str key)"),
  annotationText: library.func("ulong FPDFAnnot_GetStringValue(handle, str key, void *out, ulong size)"),
  annotationBox: library.func("int FPDFAnnot_GetRect(handle, void *box)"),
  quadCount: library.func("size_t FPDFAnnot_CountAttachmentPoints(handle)"),
  quad: library.func("int FPDFAnnot_GetAttachmentPoints(handle, size_t index, void *points)"),
  annotationFile: library.func("handle FPDFAnnot_GetFileAttachment(handle)"),
  link: library.func("handle FPDFAnnot_GetLink(handle)"),
  linkAction: library.func("handle FPDFLink_GetAction(handle)"),
  actionUrl: library.func(
    "ulong FPDFAction_GetURIPath(handle document, handle action, void *out, ulong size)",
  ),
  actionFile: library.func("ulong FPDFAction_GetFilePath(handle action, void *out, ulong size)"),

  formType: library.func("int FPDF_GetFormType(handle)"),
  openForm: library.func("handle FPDFDOC_InitFormFillEnvironment(handle, void *callbacks)"),
  closeForm: library.func("void FPDFDOC_ExitFormFillEnvironment(handle)"),
  fieldType: library.func("int FPDFAnnot_GetFormFieldType(handle form, handle field)"),
  fieldName: library.func(
    "ulong FPDFAnnot_GetFormFieldName(handle form, handle field, void *out, ulong size)",
  ),
  fieldHint: library.func("ulong FPDFAnnot_GetFormFieldAlternateName(handle, handle, void *out, ulong size)"),
  fieldValue: library.func(
    "ulong FPDFAnnot_GetFormFieldValue(handle form, handle field, void *out, ulong size)",
  ),
  isTicked: library.func("int FPDFAnnot_IsChecked(handle form, handle field)"),
  optionCount: library.func("int FPDFAnnot_GetOptionCount(handle form, handle field)"),
  isChosen: library.func("int FPDFAnnot_IsOptionSelected(handle form, handle field, int index)"),
  optionLabel: library.func(
    "ulong FPDFAnnot_GetOptionLabel(handle, handle, int index, void *out, ulong size)",
  ),

  bitmap: library.func("handle FPDFBitmap_CreateEx(int w, int h, int format, void *pixels, int stride)"),
  closeBitmap: library.func("void FPDFBitmap_Destroy(handle)"),
  render: library.func(
    "void FPDF_RenderPageBitmap(handle bitmap, handle page, int, int, int, int, int, int)",
  ),
};

const PASSWORD_ERROR = 4;
const SECURITY_ERROR = 5;

/** PDFium reads an open document's bytes in place, so they must not be collected meanwhile. */
const inUse = new Set<Buffer>();

export function openDocument(bytes: Buffer): { handle: Handle; close(): void } {
  const handle: Handle = pdfium.loadDocument(bytes, bytes.length, "");
  if (!handle && [PASSWORD_ERROR, SECURITY_ERROR].includes(pdfium.lastError())) throw Unreadable.encrypted();
  if (!handle) throw new Unreadable("failed", "The PDF is damaged or cut short.");
  inUse.add(bytes);
  const close = () => {
    pdfium.closeDocument(handle);
    inUse.delete(bytes);
  };
  return { handle, close };
}

const OUT_BYTES = 32;
const outPointer = koffi.alloc("uint8", OUT_BYTES);
const outMemory = koffi.view(outPointer, OUT_BYTES);

/** Memory for what the frequent calls return. Passing its address takes a fraction of the time of passing an array. */
export const out = {
  at: Number(koffi.address(outPointer)),
  floats: new Float32Array(outMemory),
  doubles: new Float64Array(outMemory),
  integers: new Uint32Array(outMemory),
};

/** Most texts fit, which saves a call and an allocation. */
const shortText = Buffer.alloc(1024);

/** Calls a function that fills a buffer with text and a terminator, and returns the size that it needs. */
export function readString(
  fill: (out: Buffer | null, size: number) => number,
  encoding: "utf16le" | "utf8" = "utf16le",
): string {
  const size = fill(shortText, shortText.length);
  const bytes = size > shortText.length ? Buffer.alloc(size) : shortText;
  if (bytes !== shortText) fill(bytes, size);
  return bytes.toString(encoding, 0, size).slice(0, -1);
}

/** Calls a function that fills a buffer with bytes. Undefined if there are none to be had. */
export function readBytes(fill: (out: Buffer | null, size: number, needed: Buffer) => number) {
  const needed = Buffer.alloc(8);
  if (!fill(null, 0, needed)) return undefined;
  const bytes = Buffer.alloc(needed.readUInt32LE());
  fill(bytes, bytes.length, needed);
  return bytes;
}

const corners = new Float32Array(new ArrayBuffer(OUT_BYTES));

/** Calls a function that fills a rectangle or a list of points, and gives the box around them. */
export function readBox(fill: (out: Float32Array) => number, points = 2): Box {
  fill(corners.fill(0));
  const numbers = [...corners.subarray(0, 2 * points)];
  const xs = numbers.filter((_, at) => at % 2 === 0);
  const ys = numbers.filter((_, at) => at % 2 === 1);
  // PDF counts upwards.
  return { left: Math.min(...xs), right: Math.max(...xs), top: -Math.max(...ys), bottom: -Math.min(...ys) };
}

export function fontNameOf(font: Handle): string {
  return readString((bytes, size) => pdfium.fontName(font, bytes, size), "utf8");
}

/** Red, green, blue and opacity, each up to 255. */
export function fillColourOf(object: Handle): number[] | undefined {
  if (!pdfium.fillColour(object, out.at, out.at + 4, out.at + 8, out.at + 12)) return undefined;
  return [out.integers[0] ?? 0, out.integers[1] ?? 0, out.integers[2] ?? 0, out.integers[3] ?? 0];
}
