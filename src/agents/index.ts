export { ask } from "./ask.ts";
export { curate, keepCurating } from "./curator/curate.ts";
export type { CuratorOptions } from "./curator/curator.ts";
export { type ModelSettings, modelSettings } from "./model-settings.ts";
export { checkoutReader, type ProjectReader } from "./reader.ts";
