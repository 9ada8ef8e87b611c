import { afterAll, afterEach } from "vitest";
import { throwBreaches } from "../standins/github/published/breaches.js";
import { removeTempDirs } from "./repos.js";

afterEach(throwBreaches);
afterAll(removeTempDirs);
