// What cli/page/*.c embeds. Amounts are bytes, or counts where a process's unit is "samples".

interface Report {
  path: string;
  filters: string | null;
  has_source: boolean;
  warnings: string[];
  warning_count: number;
  /** The most telling first. */
  processes: Process[];
  process_count: number;
  workers: Workers[];
  frames: Frame[];
  functions: [name: string, module: string | null][];
}

interface Workers {
  /** The ids of processes. */
  members: string[];
  ending: string;
  conclusion: string;
  /** The growing ones. */
  sites: WorkersSite[];
  site_count: number;
}

interface WorkersSite {
  site: string;
  heap: string;
  type: string | null;
  stack: Stack;
  size: Estimate;
  growth_bytes_per_s: number;
  process_count: number;
  /** The id of a process, and the trace of its site. */
  most_in: string;
  trace: number;
}

interface Process {
  /** Its pid, with a number if earlier programs had that too. */
  id: string;
  pid: number;
  command: string;
  tone: "growing" | "lost" | "steady" | "unknown";
  headline: string;
  /** Null if the page had no room. */
  details: Details | null;
}

type Unit = "bytes" | "samples";
type Estimate = [amount: number, low: number, high: number];

interface Details {
  unit: Unit;
  started_unix_s: number;
  was_attached: boolean;
  heading: string[];
  is_loss_notable: boolean;
  certainty: string[];
  judged_s: [from: number, to: number] | null;
  /** Null if a search has found holders. */
  missing_holders: { sentence: string; command: string | null } | null;
  moments: Moment[];
  sites: Site[];
  site_count: number;
  growing_count: number;
  profile: Profile;
  locks: Locks | null;
  usage: { series: UsageSeries[]; series_count: number };
}

interface Moment {
  time_s: number;
  resident: number | null;
  free: number | null;
  /** Than an attach. */
  older: number | null;
  rest: number;
  /** For itself and each later moment, "1" if the range up to that gets verdicts. */
  judged_ranges: string;
}

interface Site {
  site: string;
  /** From others of its name; labels.js adds it. */
  distinction: string;
  trace: number;
  heap: string;
  type: string | null;
  verdict: "growing" | "steady" | "unknown";
  reach: "held" | "lost" | "mixed" | "unknown";
  replaces: string | null;
  size_matters: boolean;
  /** By an amount that matters, but it has no verdict. */
  has_risen: boolean;
  risen_bytes: number | null;
  sentence: string;
  remarks: string[];
  holders: string | null;
  suppressed: boolean;
  /** False if its heap is carved from another. */
  adds_up: boolean;
  /** These two are from before the shutdown, if that emptied it. */
  size: Estimate;
  objects: number;
  size_note: string | null;
  peak_bytes: number;
  allocated_bytes: number;
  lost_bytes: number | null;
  growth_bytes_per_s: number | null;
  mean_collections_survived: number | null;
  /** One for each moment. */
  series: Estimate[];
  ages: { at_s: number; oldest_s: number; bins: number[] } | null;
  stack: Stack;
  stack_count: number;
  lost_stack: Stack | null;
  threads: { name: string; exited: boolean; share: number | null }[];
  thread_count: number;
  root: Root | null;
  other_root: Root | null;
  chain: ChainStep[] | null;
}

interface Root {
  kind: string;
  name: string | null;
  module: string | null;
}

interface ChainStep {
  name: string | null;
  count: number;
  object_bytes: number | null;
  field: string | null;
  gap: boolean;
}

interface Stack {
  /** Places in the report's frames, innermost first. The site's comes after the wrappers. */
  frames: number[];
  wrappers: number;
  /** The nearest two that are the program's own, as places in `frames`. */
  callers: number[];
  left_out: number;
  is_cut: boolean;
}

interface Frame {
  function: string;
  module: string | null;
  file: string | null;
  path: string | null;
  line: number | null;
  inlined: boolean;
  unloaded: boolean;
  source: { first_line: number; lines: string[] } | null;
}

/** A node comes before its callees. The root, and a sum of small callees, have no function. */
type FlameRow = [
  depth: number,
  fn: number | null,
  amount: number,
  growingPercent: number,
  rate: number,
];
type FunctionRow = [
  fn: number,
  own: number,
  ownRate: number,
  live: number,
  rate: number,
  allocated: number,
];

interface Profile {
  at_s: number;
  live: FlameRow[];
  allocated: FlameRow[];
  rows: FunctionRow[];
  function_count: number;
  folded: [wrapper: number, caller: number][];
  /** Why the live total is not the heading's; null if it is. */
  total: string | null;
}

interface Locks {
  waits: number;
  wait_s: number;
  dropped: number;
  sites: LockSite[];
  site_count: number;
  long_waits: { site: string; thread: string; time_s: number; wait_s: number }[];
}

interface LockSite {
  site: string;
  kind: string | null;
  lock: string | null;
  lock_name: string | null;
  caller: string | null;
  stack: Stack;
  waits: number;
  wait_s: number;
  longest_s: number | null;
}

interface UsageSeries {
  /** Empty for the checkpoints' own snapshots. */
  profiler: string;
  snapshots: { time_s: number; title: string; values: Record<string, number | null> }[];
  snapshot_count: number;
}
