// What the page reads of the activity, the series and the bill (docs/activity.md, docs/audit.md).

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

interface Series {
  from: string;
  to: string;
  stepSeconds: number;
  times: string[];
  resources: Record<string, Record<"allocated" | "pending" | "guaranteed" | "max", (number | null)[]>>;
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
