// What the pages read of the replies about the state (docs/rest.md).

type Resources = Record<string, number>;

/** A command that is in force. */
interface Directive {
  time: number;
  user?: string;
  reason?: string;
  until?: number;
  newOnly?: boolean;
  /** The paused one, if that is not the queue in question. */
  queue?: string;
}

interface CommandReply {
  result: "Done" | "Unchanged";
  message: string;
  warnings?: string[];
}

/** Another team's has no application. */
interface Holder {
  application?: string;
  instance?: number;
  queue: string;
  since: number;
  promise: number;
  due: number;
  guards: string;
}

interface PodEnd {
  endReason?: string | null;
  exitCode?: number | null;
}

interface Waiting {
  reason: string;
  message: string;
  pods: number;
  waitingSince: number;
  newestWaitingSince?: number;
  placeInLine?: number;
  lineLength?: number;
  holder?: Holder;
}

/** Without a claim, plain GPUs. */
interface HeldDevices {
  claim?: string;
  request?: string;
  driver?: string;
  pool?: string;
  names?: string[];
  adminAccess?: boolean;
  consumed?: Record<string, string>;
  model?: string;
  count: number;
}

interface Allocation {
  devices?: HeldDevices[];
  allocationKey: string;
  allocationTags: Record<string, string>;
  allocationTime: number;
  resource?: Resources;
  applicationId?: string;
  instance?: number;
  placeholder?: boolean;
}

interface App {
  applicationID: string;
  instance: number;
  knownAs?: string;
  match?: string;
  namespace?: string;
  queueName: string;
  applicationState: string;
  outcome: string | null;
  user?: string;
  submissionTime: number;
  finishedTime?: number;
  usedResource?: Resources;
  maxUsedResource?: Resources;
  demand?: Resources;
  brokenGang?: string;
  overduePods?: number;
  preemptedPods?: number;
  preemptedBy?: { application?: string; hidden?: boolean; pods: number }[];
  podEnds?: (PodEnd & { pods: number })[];
  waiting?: Waiting;
  waits?: Waiting[];
  holder?: Holder;
  containers?: { running?: number; waiting?: number; placeholders?: number };
  hold?: Directive;
  pause?: Directive;
  top?: Directive;
  cancellation?: Directive;
  commands?: string[];
}

interface AppPage {
  total: number;
  applications: App[];
}

interface Queue {
  queuename: string;
  parent?: string;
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
  pause?: Directive;
  commands?: string[];
  binding?: { queue: string; resource: string; used?: number; limit?: number; share?: number; blocks?: boolean };
  belowGuarantee?: string[];
  hiddenChildren?: number;
}

interface AccountUsage {
  queuePath: string;
  resourceUsage?: Resources;
  runningApplications?: string[];
  maxResources?: Resources;
  maxApplications?: number;
  children?: AccountUsage[];
}

interface Account {
  userName?: string;
  groupName?: string;
  queues: AccountUsage;
}

interface ClusterNode {
  nodeID: string;
  schedulable: boolean;
  isReserved: boolean;
  capacity?: Resources;
  allocated?: Resources;
  occupied?: Resources;
  held?: Resources;
  stranded?: Resources;
  holds?: { podGroup?: string; application?: string; instance?: number; resource: Resources; until: number }[];
  allocations?: Allocation[];
  foreignAllocations?: Allocation[];
  hiddenPods?: number;
}

interface HistoryRow {
  timestamp: number;
  totalApplications: string;
  totalContainers: string;
}

interface Fragmentation {
  level: string;
  resource: string;
  fraction: number;
}

interface Gpus {
  resource: string;
  total: number;
  free: number;
  stranded: number;
  strandedNodes: number;
  smallestRequest?: number;
  recommendation?: string;
  models: { model: string; total: number; free: number }[];
}

interface Overview {
  time: string;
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
  fragmentation?: Fragmentation[];
  gpus?: Gpus[];
  waitingPods?: number;
  waitingPlaceholders?: number;
  failed?: number;
  heldApplications?: number;
  paused?: Directive[];
}
