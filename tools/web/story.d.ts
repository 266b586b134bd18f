// What the page reads of `explain` (docs/replay.md). Times are RFC 3339.

type Maybe<T> = T | null | undefined;

interface Preemption {
  seq: number;
  time: string;
  pod: string;
  node: Maybe<string>;
  rule: string;
  byPod: Maybe<string>;
  byApplication: Maybe<string>;
  byInstance: Maybe<number>;
}

interface OtherApp {
  application: Maybe<string>;
  instance: Maybe<number>;
  queue: Maybe<string>;
  user: Maybe<string>;
}

interface PodEnding extends PodEnd {
  cause: Maybe<string>;
  ending: Maybe<string>;
  preemptedByApplication: Maybe<string>;
  preemptedByInstance: Maybe<number>;
}

interface PodStory extends PodEnding {
  pod: string;
  podInstance: number;
  podUser: Maybe<string>;
  role: "originator" | "member" | "placeholder";
  state: string;
  node: Maybe<string>;
  waitingSince: string;
  waitedSeconds: number;
  allocatedTime: Maybe<string>;
  heldSeconds: Maybe<number>;
  endTime: Maybe<string>;
  endSeq: Maybe<number>;
  limitSeconds: Maybe<number>;
  predictedSeconds: Maybe<number>;
}

/** A row of each table. */
interface StoryRows {
  commands: {
    seq: number;
    time: string;
    command: string;
    queue: Maybe<string>;
    destination: Maybe<string>;
    by: Maybe<string>;
    role: Maybe<string>;
    until: Maybe<string>;
    status: Maybe<string>;
    reason: Maybe<string>;
    newOnly: Maybe<number>;
  };
  waits: { reason: string; since: string; waitedSeconds: number; message: string };
  waitSpans: {
    reason: string;
    message: string;
    from: string;
    fromSeq: Maybe<number>;
    to: Maybe<string>;
    toSeq: Maybe<number>;
    seconds: number;
  };
  ahead: OtherApp & { priority: number; pending: Resources; command: Maybe<string> };
  holders: OtherApp & { resource: string; resourceHours: number; allocated: Resources };
  overtakers: OtherApp & { seq: number; time: string; pods: number; reason: string };
  preemptions: Preemption;
  victims: OtherApp & Pick<Preemption, "seq" | "time" | "pod" | "rule"> & { forPod: Maybe<string> };
  pods: PodStory;
  devices: { pod: string; podInstance: number; count: number } & Record<
    "claim" | "request" | "driver" | "pool" | "devices" | "resource" | "model" | "use",
    Maybe<string>
  >;
  podGroups: {
    podGroup: string;
    source: string;
    status: string;
    minimum: Maybe<number>;
    standing: number;
    pending: number;
    deadline: Maybe<string>;
    missing: Maybe<string>;
  };
  heldRoom: { podGroup: string; node: Maybe<string>; request: Resources; until: string };
  domains: { level: string; domain: string; pods: number; members: string } & Record<"podGroup" | "set", Maybe<string>>;
  topology: { level: string; span: number; excess: number };
  fragmentation: Fragmentation;
  blindSpans: { from: string; to: string; lengthSeconds: number; cause: string };
  timeline: { seq: number; time: string; id: string; event: string; node: Maybe<string>; reason: Maybe<string> };
}

type StoryTable = keyof StoryRows;
type Cell = import("./static/dom.js").Child | import("./static/dom.js").Child[];
type Columns<Name extends StoryTable> = Record<string, (row: StoryRows[Name]) => Cell>;
type RowsLeftOut = { [Name in StoryTable as `${Name}LeftOut`]?: number };
type StoryTables = { [Name in StoryTable]?: StoryRows[Name][] } & RowsLeftOut;

/** Of an application, or with `pod` of one of its pods. */
interface Story extends StoryTables, PodEnding {
  time: string;
  application: string;
  instance: number;
  earlierInstances?: number[];
  namesakes?: { application: string; instance: number }[];
  knownAs: Maybe<string>;
  namespace: Maybe<string>;
  state: string;
  outcome: Maybe<string>;
  failure: Maybe<string>;
  queue: Maybe<string>;
  user: Maybe<string>;
  originatorPod: Maybe<string>;

  submissionTime: Maybe<string>;
  startTime: Maybe<string>;
  startSeq: Maybe<number>;
  endTime: Maybe<string>;
  endSeq: Maybe<number>;
  finishTime: Maybe<string>;
  finishSeq: Maybe<number>;
  waitedSeconds: number;
  ranSeconds: Maybe<number>;

  holderSince: Maybe<string>;
  promise: Maybe<string>;
  estimatedStart?: Maybe<string>;
  due: Maybe<string>;
  guards: Maybe<string>;
  groupsAtSeq?: number;
  groupsAtTime: Maybe<string>;
  lineAtSeq?: number;
  lineAtTime?: string;
  heldBy: Maybe<string>;
  placeInLine?: number;
  lineLength?: number;
  reservedFor: Maybe<string>;
  reservedForInstance: Maybe<number>;
  reservedForPod: Maybe<string>;
  reservedUntil: Maybe<string>;
  /** The page's own: why it does not have the line and the blame. */
  lacking?: string;
  otherTeams?: { about: StoryTable; summary: string }[];

  pod?: string;
  podInstance?: number;
  uid?: string;
  podGroup: Maybe<string>;
  groupRole?: "member" | "extra";
  podUser: Maybe<string>;
  request?: Resources;
  node: Maybe<string>;
  placeInApplication?: number;
  heldSeconds: Maybe<number>;
  limitSeconds: Maybe<number>;
  limitFrom: Maybe<string>;
  limitTime: Maybe<string>;
  predictedSeconds: Maybe<number>;
}

/** A row of `/rota/v1/estimate`. */
interface Estimate {
  instance: number;
  start: Maybe<string>;
  /** If it has no start, and the forecast stopped early: where. */
  cutAt: Maybe<string>;
}
