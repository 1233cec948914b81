import type { SourceRepository } from "../../git/source-repository.ts";
import { fileTooLarge } from "../../model/contract.ts";
import { nameOrModeViolation } from "../../model/file-rules.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { FileChange } from "../../model/schemas/changes.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { secretInChunks, secretInText } from "../../model/secrets.ts";
import { EXECUTABLE, FILE, SYMLINK, type Version } from "../../model/version.ts";
import { sha256Of } from "../folder/local-file.ts";
import { readChunks } from "../sdk/files/disk-file.ts";

/** A file of the source as the server takes it, or why it must be left out. */
interface SourceFile {
  change?: FileChange;
  upload?: Pointer & { file: string };
  refusal?: string;
}

/** A mode that early versions of Git wrote. */
const GROUP_WRITABLE = "100664";
const NOT_FETCHED =
  "its bytes are in LFS and could not be fetched; try `git lfs fetch --all` in a clone, and import that";

/** Secrets are refused here, so that they never leave this machine. The server moves small binaries to LFS itself. */
export async function readSourceFile(
  source: SourceRepository,
  path: string,
  { oid, mode }: Version,
  contract: Contract,
): Promise<SourceFile> {
  const violation = nameOrModeViolation(
    { path, after: { oid, mode: mode === GROUP_WRITABLE ? FILE : mode } },
    contract,
  );
  if (violation) return { refusal: violation.detail };
  if (mode === SYMLINK)
    return { change: { path, overwrite: true, symlink: (await source.objects.read(oid)).toString() } };

  const change = { path, overwrite: true, executable: mode === EXECUTABLE };
  const unlessSecret = async (search: () => Promise<string | undefined>): Promise<SourceFile | undefined> => {
    const secret = contract.secrets === "refuse" && (await search());
    return secret ? { refusal: `it holds ${secret}` } : undefined;
  };
  const facts = await source.objects.blobFacts(oid);
  const size = facts.pointer?.size ?? facts.size;
  if (size > contract.maxFileBytes) return { refusal: fileTooLarge(path, size, contract).detail };
  if (!facts.pointer && size <= contract.maxTextBytes) {
    const bytes = await source.objects.read(oid);
    return (
      (await unlessSecret(async () => secretInText(bytes))) ?? {
        change: { ...change, base64: bytes.toString("base64") },
      }
    );
  }
  const file = await (facts.pointer ? source.largeFile(facts.pointer) : source.blobFile(oid));
  if (!file) return { refusal: NOT_FETCHED };
  const lfs = facts.pointer ?? { oid: await sha256Of(file), size };
  return (
    (await unlessSecret(() => secretInChunks(readChunks(file)))) ?? {
      change: { ...change, lfs },
      upload: { ...lfs, file },
    }
  );
}
