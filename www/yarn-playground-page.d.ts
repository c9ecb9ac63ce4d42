// What the element uses of the module that wasm-bindgen generates from src/ui/host.rs.

export default function init(options: { module_or_path: WebAssembly.Module }): Promise<WebAssembly.Exports>;

export function mount(
  root: Element,
  isFull: boolean,
  home: string | undefined,
  tell: (kind: string, text: string) => void,
): Mounted;

export function filesNamedBy(text: string): string[];

type Done = (refusal?: string) => void;

export class Mounted {
  unmount(): void;
  open(source: string, fragment: string, files: string[], isFirst: boolean, done: Done): void;
  resume(isFirst: boolean, done: Done): void;
  command(name: string, argument: string, done: Done): void;
  refuse(why: string): void;
  listen(): void;
  moved(isVisible: boolean): void;
  isSound(): boolean;
  state(): string | undefined;
}
