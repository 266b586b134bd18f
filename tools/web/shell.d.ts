// What the page's frame reads of the API's replies (docs/rest.md), and what it gives to each page.

interface Info {
  ready: boolean;
  now: string;
  source: "daemon" | "view";
  logId: string;
  lastSeq: number;
  firstTime?: string;
  lastTime?: string;
  faults?: { check: string; message: string }[];
}

interface Viewer {
  user?: string;
  reads: "everything" | "scope";
  commands: "any" | "scope" | "none";
  whyNoCommands?: string;
  subtrees?: string[];
}

/** What a page is asked to show. */
interface Scene {
  info: Info;
  /** The moment, in milliseconds: the daemon's present, the end of a viewed log, or what the address names. */
  time: number;
  isPast: boolean;
}

interface Page {
  element: HTMLElement;
  /** Fetches and shows what the address asks for. An ApiError of 403 or 404 is shown in the page's place. */
  refresh(scene: Scene): Promise<void>;
  dispose?(): void;
}
