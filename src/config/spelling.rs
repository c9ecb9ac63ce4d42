//! What a misspelt name was meant to be.

/// The nearest of `known`, if it is at most `slips` edits away. Case and the kind of separator do not count.
pub fn likely<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, slips: usize) -> Option<&'a str> {
    let near = known.into_iter().filter(|other| other.len().abs_diff(name.len()) <= slips);
    let measured = near.filter_map(|other| Some((edits(name, other, slips)?, other)));
    measured.min_by_key(|&(edits, _)| edits).map(|(_, other)| other)
}

/// How many letters must be added, dropped or replaced, unless that is over `most`.
pub fn edits(name: &str, other: &str, most: usize) -> Option<usize> {
    let plain = |letter: u8| if matches!(letter, b'_' | b'.') { b'-' } else { letter.to_ascii_lowercase() };
    // Keys share long prefixes, which need no table.
    let shared = name.bytes().zip(other.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
    let (name, other) = (&name.as_bytes()[shared..], &other.as_bytes()[shared..]);
    let mut row: Vec<usize> = (0..=other.len()).collect();
    for &letter in name {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, &theirs) in other.iter().enumerate() {
            let replaced = diagonal + usize::from(plain(letter) != plain(theirs));
            diagonal = row[at + 1];
            row[at + 1] = replaced.min(diagonal + 1).min(row[at] + 1);
        }
        row.iter().find(|&&edits| edits <= most)?;
    }
    row.pop().filter(|&edits| edits <= most)
}
