import type { ProjectClient } from "../../src/client/browser.ts";
import { joinPath, splitPath } from "../../src/model/paths.ts";
import { follow, relativeAddress } from "../files/markdown/links.ts";
import { imageTypeOf } from "../project-image.tsx";

/** Stores pictures in a folder beside a page, as one change, and gives the Markdown that shows them. */
export async function addPictures(project: ProjectClient, page: string, pictures: File[]): Promise<string> {
  const [folder, name] = splitPath(page);
  const stem = joinPath(folder, `pictures/${name.replace(/\.\w+$/, "")}-${Date.now().toString(36)}`);
  const files = await Promise.all(
    pictures.map((picture, index) => {
      const extension = /^image\/([a-z]+)/.exec(picture.type)?.[1];
      return project.upload(`${stem}${index || ""}.${extension}`, picture);
    }),
  );
  await project.commit({
    message: `Add a picture for ${name}`,
    files: files.map((file) => ({ ...file, create: true })),
  });
  return files.map(({ path }) => `![Picture](${relativeAddress(page, path)})`).join("\n");
}

/** Only a picture of the project has a URL, so that editing a page asks nothing of other hosts. */
export function urlOfPicture(project: ProjectClient, page: string, address: string): string | undefined {
  const place = follow(address.replace(/^<|>$/g, ""), page);
  return place && "path" in place && imageTypeOf(place.path) ? project.downloadUrl(place.path) : undefined;
}
