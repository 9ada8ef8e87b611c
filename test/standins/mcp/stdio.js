import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createServer } from "./server.js";

console.log("A banner that is not JSON");
await createServer({ hangsOnListing: process.argv.includes("--hang") }).connect(new StdioServerTransport());
