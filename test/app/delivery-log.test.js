import { expect, test } from "vitest";
import { DeliveryLog } from "../../src/coordinator/app/delivery-log.ts";

test("a repository with no room costs one request, and its deliveries come later in their order", async () => {
  const failed = {
    event: "issue_comment",
    action: "created",
    status_code: 503,
    delivered_at: new Date().toISOString(),
  };
  const listed = [1, 1, 2, 1].map((repository_id, id) => ({ ...failed, id, guid: `g${id}`, repository_id })).reverse();
  const read = [];
  async function getWebhookDelivery({ delivery_id }) {
    read.push(delivery_id);
    return { data: { request: { payload: {} } } };
  }
  const log = new DeliveryLog({
    paginate: { iterator: () => [{ data: listed }] },
    rest: { apps: { getWebhookDelivery } },
  });
  const taken = [];
  const replayRefusing = (refused) =>
    log.replay(({ guid }) => {
      if (guid === refused) return false;
      log.mark(guid);
      return taken.push(guid) > 0;
    });

  await replayRefusing("g0");
  expect([read, taken]).toEqual([[0, 2], ["g2"]]);
  await replayRefusing();
  expect(taken).toEqual(["g2", "g0", "g1", "g3"]);
});
