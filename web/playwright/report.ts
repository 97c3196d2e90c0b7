// The JSON of `gpulap report --json`. docs/report.md describes every key; these are the usual ones.

export interface ReportFrames {
  total: number;
  measured: number;
  over_budget: number;
  fps: number | null;
  p50_ms: number | null;
  p95_ms: number | null;
  p99_ms: number | null;
  max_ms: number | null;
  [key: string]: unknown;
}

export interface ReportPart {
  name: string;
  [key: string]: unknown;
}

export interface Report {
  verdict: string;
  frames: ReportFrames;
  gpu: { parts: ReportPart[]; [key: string]: unknown };
  cpu: { parts: ReportPart[]; [key: string]: unknown };
  warnings: { code: string; count: number; text: string }[];
  [key: string]: unknown;
}
