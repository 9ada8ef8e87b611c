declare module "*.md" {
  const text: string;
  export default text;
}

declare module "*?raw" {
  const text: string;
  export default text;
}

declare module "*/app.yml" {
  const text: string;
  export default text;
}

declare module "*?brotli" {
  const base64: string;
  export default base64;
}

// The build without Redis, which the throttling plugin already brings.
declare module "bottleneck/light.js" {
  export { default } from "bottleneck";
}
