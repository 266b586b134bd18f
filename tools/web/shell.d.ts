// What the frame and the activity and usage pages read of the API's replies (docs/rest.md), and what each page is given.

interface Info {
  version: string;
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
  reads: "everything" | "scope" | "nothing";
  commands: "any" | "scope" | "none";
  whyNoCommands?: string;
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

/** A span that the log did not see. */
interface BlindSpan {
  from: string;
  to: string;
  cause: "Away" | "Gap" | "Unobserved" | "BeforeLog" | "AfterLog";
}

type ActivityKind = "preemption" | "failure" | "timeout" | "config" | "command" | "outage" | "budget";

interface ActivityEntry {
  seq: number;
  time: string;
  kind: ActivityKind;
  type: string;
  message: string;
  queue?: string;
  application?: string;
  instance?: number;
  knownAs?: string;
  user?: string;
  actor?: string;
  forApplication?: string;
  forInstance?: number;
  victims?: { application?: string; instance?: number; count: number }[];
  changes?: string[];
  changesLeftOut?: number;
  /** Of an outage, whose `time` is its end. */
  from?: string;
}

interface ActivityMark {
  seq: number;
  time: string;
  counts: Partial<Record<ActivityKind, number>>;
}

interface Activity {
  total: number;
  counts: Record<ActivityKind, number>;
  activity: ActivityEntry[];
  marks?: ActivityMark[];
  outages?: BlindSpan[];
  previous?: ActivityEntry | null;
  next?: ActivityEntry | null;
  outage?: BlindSpan | null;
}

interface PodSeries {
  stepSeconds: number;
  times: string[];
  runningPods: (number | null)[];
}

interface BillFigures {
  pods: number;
  preemptedPods: number;
  stillWaiting: number;
  resourceHours: Resources;
  preemptedHours: Resources;
  placeholderHours: Resources;
  waitSeconds: Record<"p50" | "p95" | "max", number | null>;
}

interface BillRow extends BillFigures {
  name: string;
  kind: string;
  keys: Record<string, string>;
}

interface Bill {
  from: string;
  to: string;
  by: string;
  rows: BillRow[];
  total: BillFigures;
  coverage: { fraction: number; uncovered: BlindSpan[]; away: BlindSpan[] };
}
