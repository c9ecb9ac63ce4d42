//! The page's WebAssembly module. The scripts in `www/` load it, and call what `ui::bindings` exports.

use yarn_playground as _;

fn main() {}
