export { queuesPage as queuePage } from "./queues_page.js";
