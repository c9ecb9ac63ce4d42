/** One line of the event log. */
export interface YarnEvent {
  time_ms: number;
  /** For `seek` and the `at` attribute. */
  moment: string;
  /** Hadoop's name for the call or the event, where it has one. */
  name: string;
  /** A sentence for people; its wording may change. */
  text: string;
  /** Whether it happens all the time, and changed nothing. */
  routine: boolean;
  app: string | null;
  node: string | null;
}

/** An application that has been submitted, as in `yarn-playground run --json`. */
export interface YarnApp {
  name: string;
  /** Hadoop's state. If the ResourceManager has no record of it, REFUSED, or FORGOTTEN if a restart lost that. */
  state: string;
  status: string;
  queue: string;
  /** Its tasks, not counting its master. */
  running: number;
  waiting: number;
  submitted_ms: number;
  started_ms: number | null;
  ended_ms: number | null;
  /** How many of its containers were preempted, and the work that was lost with them. */
  preempted: number;
  lost_mb_seconds: number;
  lost_vcore_seconds: number;
  diagnostics?: string;
}

export interface YarnState {
  time_ms: number;
  moment: string;
  playing: boolean;
  /** Whether every application has ended and every action has been taken. */
  ended: boolean;
  /** How many were ever allocated. */
  containers: number;
  apps: YarnApp[];
  refusals: { time_ms: number; action: string; app?: string; text: string }[];
  /** The line on display. */
  event: YarnEvent | null;
}

export interface YarnPlaygroundEventMap extends HTMLElementEventMap {
  /** For every line that is played or stepped through. It does not bubble. */
  "yarn-event": CustomEvent<YarnEvent>;
  /** The scenario has changed. It does not bubble. */
  "yarn-change": Event;
}

/** `<yarn-playground>`. Each method's promise is kept when the run has got there, or broken with the reason. */
export class YarnPlayground extends HTMLElement {
  /** Kept when what the attributes name is on screen. */
  readonly ready: Promise<void>;
  /** As TOML, with the user's edits and actions. */
  readonly scenario: string;
  /** `null` until it is ready. */
  readonly state: YarnState | null;
  /** Takes whatever could be dropped on it: a scenario, a lesson or a Hadoop file. `name` is for error messages. */
  load(text: string, name?: string): Promise<void>;
  step(stride?: "event" | "heartbeat" | "allocate" | "second" | "back"): Promise<void>;
  play(): Promise<void>;
  pause(): Promise<void>;
  /** To milliseconds, a time such as "30s", or a `moment`. */
  seek(moment: number | string): Promise<void>;
  /** Such as "app:etl", "queue:root.etl" or "node:n1". */
  select(selection: string | null): Promise<void>;
  addEventListener<K extends keyof YarnPlaygroundEventMap>(
    type: K,
    listener: (this: YarnPlayground, event: YarnPlaygroundEventMap[K]) => unknown,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(
    type: string,
    listener: EventListenerOrEventListenerObject,
    options?: boolean | AddEventListenerOptions,
  ): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "yarn-playground": YarnPlayground;
  }
}
