// What the page reads of the API's replies (docs/rest.md), and what its parts pass to each other.

type Resources = Record<string, number>;

interface Holder {
  application: string;
  instance: number;
  queue: string;
  since: number;
  promise: number;
  due: number;
  guards: string;
}

interface RunTime {
  limitSeconds?: number;
  predictedSeconds?: number;
}

interface PodEnd {
  endReason?: string;
  exitCode?: number;
}

interface Waiting {
  reason: string;
  message: string;
  since: number;
  placeInLine?: number;
  lineLength?: number;
  holder?: Holder;
}

interface Allocation {
  allocationTags: Record<string, string>;
  resource?: Resources;
  applicationId?: string;
  allocationTime?: number;
  placeholder?: boolean;
  overdue?: boolean;
  waitingSince?: number;
  waiting?: Waiting;
}

interface App {
  applicationID: string;
  instance: number;
  queueName: string;
  applicationState: string;
  outcome: string | null;
  originatorPod: string | null;
  user?: string;
  submissionTime: number;
  startTime?: number;
  finishedTime?: number;
  usedResource?: Resources;
  maxUsedResource?: Resources;
  demand?: Resources;
  rejectedMessage?: string;
  failureMessage?: string;
  brokenGang?: string;
  preemptedPods?: number;
  preemptedBy?: { application?: string; pods: number }[];
  podEnds?: (PodEnd & { pods: number })[];
  waiting?: Waiting;
  holder?: Holder;
  allocations?: Allocation[];
  requests?: Allocation[];
  stateLog?: { time: number; applicationState: string }[];
  containers?: { running: number; pending: number; placeholders: number };
}

interface AppPage {
  total: number;
  applications: App[];
}

interface Step {
  time: string;
  state: string;
  reason?: string;
}

interface Timeline {
  time: string;
  startTime?: string;
  total: number;
  pods: ({ id: string; placeholder?: boolean; node?: string; states: Step[] } & RunTime & PodEnd)[];
}

interface Queue {
  queuename: string;
  status: string;
  isLeaf: boolean;
  isManaged: boolean;
  sortingPolicy: string;
  children?: Queue[];
  maxResource?: Resources;
  guaranteedResource?: Resources;
  allocatedResource?: Resources;
  demand?: Resources;
  runningApps?: number;
  maxRunningApps?: number;
  holder?: Holder;
}

interface ClusterNode {
  nodeID: string;
  schedulable: boolean;
  isReserved: boolean;
  capacity?: Resources;
  allocated?: Resources;
  occupied?: Resources;
  allocations?: Allocation[];
  foreignAllocations?: Allocation[];
}

interface HistoryRow {
  timestamp: number;
  totalApplications: string;
  totalContainers: string;
}

interface Overview {
  observing: boolean;
  configRefusal?: string;
  counts: {
    seq: number;
    applications: { running: number; byState: Record<string, number> };
    containers: { running: number; cumulative: number; pending: number; placeholders: number };
  };
  history: HistoryRow[];
  partitions: { totalNodes: number; capacity: { capacity?: Resources; usedCapacity?: Resources } }[];
  waiting: Record<string, number>;
}

interface Info {
  ready: boolean;
  now: string;
  firstTime?: string;
}

interface Page {
  element: HTMLElement;
  /** Fetches and shows what the address asks for. */
  refresh(): Promise<void>;
  dispose?(): void;
}

/** Chart.js, loaded as a plain script. */
declare class Chart {
  constructor(canvas: HTMLCanvasElement, configuration: object);
  data: { datasets: { data: { x: number; y: number }[] }[] };
  update(mode: "none"): void;
  destroy(): void;
}
