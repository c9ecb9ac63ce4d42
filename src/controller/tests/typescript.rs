//! The TypeScript declarations of the messages, which are generated from the Rust types.

use ts_rs::{Config, TS};

use crate::controller::jobs::{JobNews, JobOrder};
use crate::controller::protocol::{Answer, Outcome, Request, ScriptCall, Setup, Update};
use crate::controller::state::{YarnEvent, YarnNode, YarnQueue, YarnState};
use crate::sim::{AppSummary, ExecutorSummary, RefusedAction};
use crate::text::ToldVerdict;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/www/yarn-playground-types.d.ts");
const HEAD: &str = "// Generated from the Rust types; `UPDATE_TYPES=1 cargo test typescript` writes it anew.\n";

fn declaration<T: TS>() -> String {
    let config = Config::new().with_large_int("number");
    format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config))
}

#[test]
fn the_declarations_are_those_of_the_rust_types() {
    let declarations = [
        declaration::<YarnEvent>(),
        declaration::<YarnState>(),
        declaration::<AppSummary>(),
        declaration::<ExecutorSummary>(),
        declaration::<YarnQueue>(),
        declaration::<YarnNode>(),
        declaration::<ToldVerdict>(),
        declaration::<RefusedAction>(),
        declaration::<Setup>(),
        declaration::<Request>(),
        declaration::<ScriptCall>(),
        declaration::<Outcome>(),
        declaration::<Update>(),
        declaration::<Answer>(),
        declaration::<JobOrder>(),
        declaration::<JobNews>(),
    ];
    let lines = declarations.concat().lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
    let generated = format!("{HEAD}{lines}");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(FILE, &generated).unwrap();
    }
    assert_eq!(std::fs::read_to_string(FILE).unwrap(), generated);
}
