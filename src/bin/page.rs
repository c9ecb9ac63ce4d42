//! The page's WebAssembly module. `www/yarn-playground.js` loads it and calls the library's `mount`.

use yarn_playground as _;

/// Quicker and smaller than the standard one.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn main() {}
