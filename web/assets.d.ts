declare module "*.css";

declare module "*.svg" {
  const address: string;
  export default address;
}

declare module "*.wasm" {
  const address: string;
  export default address;
}

declare module "markdown-it-footnote" {
  export default function footnotes(markdown: unknown): void;
}
