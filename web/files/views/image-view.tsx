import { ProjectImage } from "../../project-image.tsx";
import { Scroller } from "../scroller.tsx";
import type { ViewProps } from "./view-props.ts";

export function ImageView({ file, seq }: ViewProps) {
  return (
    <Scroller className="image-view" label="Image">
      <ProjectImage path={file.path} seq={seq} alt={file.path} />
    </Scroller>
  );
}
