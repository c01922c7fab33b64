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
  frames: Frame[];
  functions: [name: string, module: string | null][];
}

interface Process {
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
  heading: string[];
  is_loss_notable: boolean;
  certainty: string[];
  judged_s: [from: number, to: number] | null;
  moments: { time_s: number; resident: number | null; free: number | null; rest: number }[];
  sites: Site[];
  site_count: number;
  profile: Profile;
  locks: Locks | null;
  usage: { series: UsageSeries[]; series_count: number };
}

interface Site {
  site: string;
  heap: string;
  type: string | null;
  verdict: "growing" | "steady" | "unknown";
  reach: "held" | "lost" | "mixed" | "unknown";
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
type FunctionRow = [fn: number, live: number, own: number, rate: number, allocated: number];

interface Profile {
  at_s: number;
  live: FlameRow[];
  allocated: FlameRow[];
  rows: FunctionRow[];
  function_count: number;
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
