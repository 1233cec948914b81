import { useEffect, useState } from "react";
import { useProject, useProjectQuery } from "./project-context.tsx";
import { readStart, type Version } from "./read-file.ts";

export const MAX_IMAGE_BYTES = 50_000_000;

/** SVG is left out: it can hold script, and its text makes a better diff. */
export function imageTypeOf(path: string): string | undefined {
  const extension = /\.(png|jpe?g|gif|webp|avif|bmp)$/i.exec(path)?.[1];
  return extension && `image/${extension.toLowerCase().replace("jpg", "jpeg")}`;
}

interface Props {
  path: string;
  seq?: Version;
  alt: string;
  width?: number;
}

/** An image from the project. Inside `<img>` an SVG runs no script and loads nothing. */
export function ProjectImage({ path, seq, alt, width }: Props) {
  const { project } = useProject();
  const [broken, setBroken] = useState<string>();
  const { data: image, error } = useProjectQuery(
    ["image", path, seq],
    async () => {
      const { bytes, truncated } = await readStart(project, path, seq, MAX_IMAGE_BYTES);
      if (truncated) throw new RangeError("The image is too large.");
      return new Blob([bytes], { type: imageTypeOf(path) ?? "image/svg+xml" });
    },
    { gcTime: 0 },
  );
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    if (!image) return;
    const address = URL.createObjectURL(image);
    setAddress(address);
    return () => URL.revokeObjectURL(address);
  }, [image]);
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
