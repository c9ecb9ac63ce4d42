//! Feeds the reader that `FUZZ_READER` names. `./run` builds and starts it.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use yarn_playground::fuzzing::{READERS, Reader};

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_READER").unwrap_or_default();
    READERS.iter().find(|(name, _)| *name == wanted).expect("FUZZ_READER names a reader").1
});

const EXTREMES: &str = "0 1 2 -1 0.0001 100 65535 65536 1000000 10000000 1073741824 2147483647 2147483648 -2147483648 \
    4294967295 9223372036854775807 -9223372036854775808 18446744073709551615 1e38 1e308 NaN Infinity";

fuzz_target!(|bytes: &[u8]| {
    _ = READER(&String::from_utf8_lossy(bytes));
});

// Changing bytes mostly breaks the syntax, so two mutations in three change a number or a line instead.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let (text, choice) = (&data[..size], seed as usize / 6);
    let changed = match seed % 6 {
        0..3 => with_extreme_number(text, choice),
        3 => with_line_moved(text, choice),
        _ => None,
    };
    match changed.filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});

fn with_extreme_number(text: &[u8], choice: usize) -> Option<Vec<u8>> {
    let mut pieces: Vec<_> = text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
    let numbers: Vec<_> = (0..pieces.len()).filter(|&index| pieces[index][0].is_ascii_digit()).collect();
    let extremes: Vec<_> = EXTREMES.split(' ').collect();
    let index = numbers[(choice / extremes.len()).checked_rem(numbers.len())?];
    pieces[index] = extremes[choice % extremes.len()].as_bytes();
    Some(pieces.concat())
}

/// Drops a line, or puts a copy of it somewhere else.
fn with_line_moved(text: &[u8], choice: usize) -> Option<Vec<u8>> {
    let mut lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let from = (choice / 2).checked_rem(lines.len())?;
    match choice % 2 {
        0 => _ = lines.remove(from),
        _ => lines.insert(choice / 2 / lines.len() % lines.len(), lines[from]),
    }
    Some(lines.concat())
}
