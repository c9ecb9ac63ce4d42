import type {
  YarnApp,
  YarnEvent,
  YarnExecutors,
  YarnExpectation,
  YarnNode,
  YarnQueue,
  YarnState,
} from "./yarn-playground-types.js";

export type { YarnApp, YarnEvent, YarnExecutors, YarnExpectation, YarnNode, YarnQueue, YarnState };

export interface YarnPlaygroundEventMap extends HTMLElementEventMap {
  /** For every line that is played or stepped through. It does not bubble. */
  "yarn-event": CustomEvent<YarnEvent>;
  /** The scenario has changed. It does not bubble. */
  "yarn-change": Event;
  /** `state` has changed. It does not bubble. */
  "yarn-state": Event;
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
  /** Runs again with this value at a path, such as "nodes.count", up to the same moment. */
  set(path: string, value: string | number | boolean): Promise<void>;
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
