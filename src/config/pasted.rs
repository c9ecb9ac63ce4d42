//! What comes along when a file is copied from a terminal, a browser or a chat.
//!
//! Lines that are passed over become empty, so that every other line keeps its number.

use std::borrow::Cow;

use super::{FileProblem, Origin, Problem};

const NON_BREAKING_SPACES: [char; 3] = ['\u{A0}', '\u{2007}', '\u{202F}'];

/// The file itself, and a remark on each thing that was done to get at it.
pub fn content<'a>(file: &str, text: &'a str) -> (Cow<'a, str>, Vec<Problem>) {
    let (mut text, mut remarks) = (Cow::from(text), Vec::new());
    if let Some(offset) = text.find(NON_BREAKING_SPACES) {
        let why = FileProblem::NonBreakingSpaces;
        remarks.push(Origin::new(file).at_offset(&text, offset).problem(why));
        text = with_ordinary_spaces(&text).into();
    }
    if let Some(inner) = inside_fences(&text).or_else(|| below_heading(&text)) {
        let (number, line) = (1..).zip(text.lines()).find(|(_, line)| !line.trim().is_empty()).unwrap_or((1, ""));
        let why = FileProblem::SurroundingText { first_line: line.trim().into() };
        remarks.push(Origin::new(file).at_line(number).problem(why));
        text = inner.into();
    } else if let Cow::Owned(_) = declaration_first(&text) {
        let why = FileProblem::SpaceBeforeDeclaration;
        remarks.push(Origin::new(file).at_line(1).problem(why));
    }
    if let Cow::Owned(moved) = declaration_first(&text) {
        text = moved.into();
    }
    (text, remarks)
}

pub fn with_ordinary_spaces(text: &str) -> String {
    text.replace(NON_BREAKING_SPACES, " ")
}

/// What stands in Markdown's code blocks, if the first block comes before any content.
pub fn inside_fences(text: &str) -> Option<String> {
    let is_fence = |line: &str| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
    text.lines().find(|line| is_fence(line) || is_content(line)).filter(|line| is_fence(line))?;
    let mut is_inside = false;
    Some(keep_lines(text, |line| {
        is_inside ^= is_fence(line);
        is_inside && !is_fence(line)
    }))
}

/// What follows a title, a shell's prompt, HTTP's headers or a browser's banner.
fn below_heading(text: &str) -> Option<String> {
    let heading: Vec<_> = text.lines().take_while(|line| !is_content(line)).map(str::trim).collect();
    let is_comment = |line: &&str| line.is_empty() || line.starts_with(['#', '!', ';']) || line.starts_with("//");
    // These are the remains of a broken start, which the parser is to report.
    let is_markup = |line: &&str| ["?>", "</", "{", "/*"].iter().any(|mark| line.contains(mark));
    if heading.len() == text.lines().count() || heading.iter().all(is_comment) || heading.iter().any(is_markup) {
        return None;
    }
    let mut numbers = 0..;
    Some(keep_lines(text, |_| numbers.next() >= Some(heading.len())))
}

/// Whether XML, JSON, TOML or a list of keys can begin with this line.
fn is_content(line: &str) -> bool {
    let line = line.trim();
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "._-\"'".contains(c));
    match line.chars().next() {
        // `curl -v` puts "< " before each header.
        Some('<') => line.len() > 1 && !line.starts_with("< "),
        Some('[') => !line.contains("]$") && !line.contains("]#"),
        Some('{') => true,
        _ => line.starts_with("yarn.") || line.split_once('=').is_some_and(|(key, _)| is_key(key.trim_end())),
    }
}

fn keep_lines(text: &str, mut keeps: impl FnMut(&str) -> bool) -> String {
    let lines = text.split_inclusive('\n');
    lines.map(|line| if keeps(line) { line } else { &line[line.trim_end_matches(['\r', '\n']).len()..] }).collect()
}

/// The text with any blank space moved from before its XML declaration to after it.
fn declaration_first(text: &str) -> Cow<'_, str> {
    let rest = text.trim_start();
    match rest.find("?>").filter(|_| rest.len() < text.len() && rest.starts_with("<?xml ")) {
        Some(end) => [&rest[..end + 2], &text[..text.len() - rest.len()], &rest[end + 2..]].concat().into(),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::content;

    #[test]
    fn what_surrounds_the_content_is_passed_over_with_a_remark_and_lines_keep_their_numbers() {
        for (copy, expected) in [
            ("HTTP/1.1 401\nSet-Cookie: a=b\n\nHTTP/1.1 200 OK\n\n{}", "\n\n\n\n\n{}"),
            ("[me@host ~]$ cat x.xml\r\n<?xml version='1.0'?><a/>", "<?xml version='1.0'?>\r\n<a/>"),
            ("# Ours\n```xml\n<a/>\n```\nThanks!", "\n\n<a/>\n\n"),
            ("Our settings\nyarn.a=1", "\nyarn.a=1"),
            ("{\u{A0}}", "{ }"),
        ] {
            let (text, remarks) = content("f", copy);
            assert_eq!((&*text, remarks.len()), (expected, 1));
        }
    }

    #[test]
    fn comments_and_broken_beginnings_are_left_to_the_parser() {
        for text in ["# ours\nyarn.a=1", "?xml version='1.0'?>\n<a/>", "\"apps\": {\n[]", "yarn.a: 1\nyarn.b=2", "hi"] {
            assert_eq!(content("f", text), (text.into(), Vec::new()));
        }
    }
}
