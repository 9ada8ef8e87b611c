import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bytesOf, imagesIn, measure } from "../standins/model/images.js";
import { png } from "../support/images.js";
import { featureRepo } from "../support/local-run.js";
import { git } from "../support/repos.js";
import { machine } from "./machine.js";

test("--attach gives the experts images and text, and a file that cannot be read starts nothing", async () => {
  const { dg, spawn, model } = await machine([]);
  const dir = featureRepo();
  const files = {
    "wide shot.png": png(4000, 2),
    "dot.webp": Buffer.from("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==", "base64"),
    "run.log": "\ufeffBoom\r\n",
    "fake.png": "<html>",
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  for (const [file, cause] of Object.entries({
    "no.png": "no such file",
    src: "not a file",
    "fake.png": "not a PNG",
  })) {
    const { all, exitCode } = await dg(dir, ["fix", "--no-sandbox", "It is cut off", "--attach", file]);
    expect([exitCode > 0, all]).toEqual([true, expect.stringMatching(`${file} cannot be attached: .*${cause}`)]);
  }
  expect(git(dir, "for-each-ref")).not.toContain("dg/");

  // The bundle, since the decoders are a chunk of their own.
  await spawn(dir, ["ask", "Why?", ...["wide shot.png", "dot.webp", "run.log"].flatMap((file) => ["--attach", file])]);
  const { content } = model.requests[0].body.messages[0];
  expect(content[0].text).toMatch(/source: run\.log.*Boom/s);
  expect(content[1].text).toBe('The image "wide shot.png":');
  expect(content.flatMap(imagesIn).map((image) => measure(bytesOf(image)))).toEqual([
    { type: "image/png", width: 2000, height: 1 },
    { type: "image/webp", width: 1, height: 1 },
  ]);
});
