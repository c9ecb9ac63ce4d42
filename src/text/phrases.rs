//! Lists and sentences.

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// Makes a sentence of a fragment. Names keep their case, so only a word of ours gets a capital.
pub fn sentence(fragment: &str) -> String {
    const OURS: [&str; 14] =
        ["a", "an", "the", "no", "it", "its", "there", "this", "that", "only", "each", "masters", "not", "every"];
    let is_ours = fragment.split(' ').next().is_some_and(|word| OURS.contains(&word));
    if is_ours { format!("{}{}.", fragment[..1].to_ascii_uppercase(), &fragment[1..]) } else { format!("{fragment}.") }
}
