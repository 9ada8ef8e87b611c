import { afterAll } from "vitest";
import { removeTempDirs } from "./repos.js";

afterAll(removeTempDirs);
