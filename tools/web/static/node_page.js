export { nodePage } from "./nodes_page.js";
