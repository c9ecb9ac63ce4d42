// What the scripts use of the module that wasm-bindgen generates from src/ui/bindings.rs.

import type { JobNews, Outcome, Request, ScriptCall, Setup, Update } from "./yarn-playground-types.js";

export default function init(options: { module_or_path: WebAssembly.Module }): Promise<WebAssembly.Exports>;

export function onPanic(tell: (message: string) => void): void;

export function filesNamedBy(text: string): string[];

export class Views {
  constructor(root: Element, post: (request: Request) => void);
  unmount(): void;
  show(update: Update["page"], drawn: () => void): void;
  call(id: number, call: ScriptCall): void;
  resume(id: number, isFirst: boolean): void;
  measure(): void;
  ping(answer: () => void): void;
}

export class Controller {
  constructor(setup: Setup);
  handle(request: Request): boolean;
  work(): Outcome;
  free(): void;
}

export class Job {
  constructor(task: unknown);
  work(): JobNews;
  free(): void;
}
