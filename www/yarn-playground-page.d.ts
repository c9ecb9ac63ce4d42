// What the element uses of the module that wasm-bindgen generates.

export default function init(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

export function mount(root: Element, onScenario: (toml: string) => void, onFailure: (message: string) => void): Mounted;

export class Mounted {
  unmount(): void;
}
