import { useState } from "react";
import { imageTypeOf } from "../../diff/image-diff.tsx";
import { useProject } from "../../project-context.tsx";
import { readStart } from "../../read-file.ts";
import { useLoad } from "../../ui/index.ts";
import { Scroller } from "../scroller.tsx";
import type { ViewProps } from "./view-props.ts";

const MAX_IMAGE_BYTES = 50_000_000;

export function ImageView({ file, seq }: ViewProps) {
  return (
    <Scroller className="image-view" label="Image">
      <ProjectImage path={file.path} seq={seq} alt={file.path} />
    </Scroller>
  );
}

/** An image from the project. Inside `<img>` an SVG runs no script and loads nothing. */
export function ProjectImage({
  path,
  seq,
  alt,
  width,
}: {
  path: string;
  seq?: number;
  alt: string;
  width?: number;
}) {
  const { project } = useProject();
  const [broken, setBroken] = useState<string>();
  const { data: address, error } = useLoad(
    async (signal) => {
      const { bytes, truncated } = await readStart(project, path, seq, MAX_IMAGE_BYTES);
      signal.throwIfAborted();
      if (truncated) throw new RangeError("The image is too large.");
      const address = URL.createObjectURL(new Blob([bytes], { type: imageTypeOf(path) ?? "image/svg+xml" }));
      signal.addEventListener("abort", () => URL.revokeObjectURL(address));
      return address;
    },
    [path, seq],
  );
  if (error || (address && address === broken))
    return <span className="muted">The image {path} cannot be shown.</span>;
  // Once an SVG's address is gone, nobody can open it as a page of this site.
  const forget = () => address && !imageTypeOf(path) && URL.revokeObjectURL(address);
  return (
    address && (
      <img src={address} alt={alt} width={width} onLoad={forget} onError={() => setBroken(address)} />
    )
  );
}
