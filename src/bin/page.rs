//! The page's WebAssembly module. `www/yarn-playground.js` loads it and calls the library's `mount`.

use yarn_playground as _;

fn main() {}
