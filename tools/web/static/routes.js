import { activityPage } from "./activity_page.js";
import { appPage } from "./app_page.js";
import { appsPage } from "./apps_page.js";
import { nodePage } from "./node_page.js";
import { nodesPage } from "./nodes_page.js";
import { overviewPage } from "./overview_page.js";
import { queuePage } from "./queue_page.js";
import { queuesPage } from "./queues_page.js";
import { usagePage } from "./usage_page.js";

export const TABS = {
  "": "Overview",
  queues: "Queues",
  apps: "Applications",
  nodes: "Nodes",
  activity: "Activity",
  usage: "Usage",
};

/**
 * Each page by its name in the address, with the tab that it lies under.
 * @type {Record<string, {tab: keyof typeof TABS, open: () => Page}>}
 */
export const PAGES = {
  "": { tab: "", open: overviewPage },
  queues: { tab: "queues", open: queuesPage },
  queue: { tab: "queues", open: queuePage },
  apps: { tab: "apps", open: appsPage },
  app: { tab: "apps", open: appPage },
  nodes: { tab: "nodes", open: nodesPage },
  node: { tab: "nodes", open: nodePage },
  activity: { tab: "activity", open: activityPage },
  usage: { tab: "usage", open: usagePage },
};
