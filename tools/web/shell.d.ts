// What the frame reads of the API's replies (docs/rest.md), and what each page is given.

interface Info {
  version: string;
  ready: boolean;
  now: string;
  source: "daemon" | "view";
  logId: string;
  lastSeq: number;
  firstTime?: string;
  faults?: { check: string; message: string }[];
}

interface Viewer {
  user?: string;
  reads: "everything" | "scope" | "nothing";
  commands: "any" | "scope" | "none";
  subtrees?: string[];
}

/** What a page is asked to show. */
interface Scene {
  /** The moment, in milliseconds: the daemon's present, the end of a viewed log, or what the address names. */
  time: number;
  /** The last event up to then. */
  seq: number;
  /** As the address has it. */
  asked: string;
  isPast: boolean;
  /** Why the figures may not be what the cluster had then. */
  caveat?: string;
}

interface Page {
  element: HTMLElement;
  /** Fetches and shows what the address asks for. An ApiError of 400, 403 or 404 is shown in the page's place. */
  refresh(scene: Scene): Promise<void>;
  dispose?(): void;
}

/** Chart.js, loaded as a plain script. */
declare class Chart {
  constructor(canvas: HTMLCanvasElement, configuration: object);
  data: { datasets: { data: { x: number; y: number }[] }[] };
  update(mode: "none"): void;
  destroy(): void;
}
