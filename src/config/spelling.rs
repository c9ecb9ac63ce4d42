//! What a misspelt name was meant to be.

/// The nearest of `known`, if it is at most `slips` edits away. Case and the kind of separator do not count.
pub fn likely<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, slips: usize) -> Option<&'a str> {
    let near = known.into_iter().filter(|other| other.len().abs_diff(name.len()) <= slips);
    let measured = near.map(|other| (edits(name, other), other)).filter(|&(edits, _)| edits <= slips);
    measured.min_by_key(|&(edits, _)| edits).map(|(_, other)| other)
}

/// How many letters must be added, dropped or replaced.
pub fn edits(name: &str, other: &str) -> usize {
    let plain = |text: &str| text.to_ascii_lowercase().replace(['_', '.'], "-");
    // Keys share long prefixes, and the cost is the product of the two lengths.
    let shared: usize = name.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
    strsim::levenshtein(&plain(&name[shared..]), &plain(&other[shared..]))
}
