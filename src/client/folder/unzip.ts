// Imported only when needed. The bundler would keep the whole library if that were imported so itself.
export { unzipSync } from "fflate/browser";
