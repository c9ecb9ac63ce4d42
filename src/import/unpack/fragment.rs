//! Names and values as `grep` cuts them out of an XML file.

use super::{Setting, Unpacked};

/// Whether some `<name>` has lost its `<property>`.
pub fn looks_like(text: &str) -> bool {
    let text = without_comments(text);
    !text.contains("<configuration") && text.matches("<name>").count() > text.matches("<property").count()
}

/// A name without a value is among the settings that are not used.
pub fn read(text: &str) -> Unpacked {
    let (mut settings, mut line) = (Vec::new(), 1);
    for (index, piece) in without_comments(text).split("<name>").enumerate() {
        if let Some((key, rest)) = piece.split_once("</name>").filter(|_| index > 0) {
            let value = rest.split_once("<value>").and_then(|(_, rest)| Some(rest.split_once("</value>")?.0));
            let key = if value.is_some() { key.trim().into() } else { format!("{} (no value)", key.trim()) };
            settings.push(Setting { line, key, value: value.unwrap_or_default().into() });
        }
        line += piece.matches('\n').count() as u32;
    }
    Unpacked { settings, files: Vec::new() }
}

/// Each comment leaves its line breaks.
fn without_comments(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        // `grep` may have cut the comment's end off.
        let (_, rest) = piece.split_once("-->").or_else(|| piece.split_once('\n')).unwrap_or((piece, ""));
        kept.extend(piece[..piece.len() - rest.len()].matches('\n'));
        kept += rest;
    }
    kept
}

#[test]
fn a_setting_in_a_comment_is_none() {
    let text = "<!--property>\n<name>old</name><value>1</value>\n</property-->\n";
    assert!(!looks_like(&format!("{text}<property><name>new</name><value>2</value></property>")));
    let settings = read(&format!("{text}<name>new</name><value>2</value>")).settings;
    assert_eq!(settings.iter().map(|it| (it.line, &*it.key)).collect::<Vec<_>>(), [(4, "new")]);
}
