//! Names and values as `grep` cuts them out of an XML file.

use super::{Setting, Unpacked};

/// Whether some `<name>` has lost its `<property>`.
pub fn looks_like(text: &str) -> bool {
    !text.contains("<configuration") && text.matches("<name>").count() > text.matches("<property").count()
}

/// A name without a value is among the settings that are not used.
pub fn read(text: &str) -> Unpacked {
    let (mut settings, mut line) = (Vec::new(), 1);
    for (index, piece) in text.split("<name>").enumerate() {
        if let Some((key, rest)) = piece.split_once("</name>").filter(|_| index > 0) {
            let value = rest.split_once("<value>").and_then(|(_, rest)| Some(rest.split_once("</value>")?.0));
            let key = if value.is_some() { key.trim().into() } else { format!("{} (no value)", key.trim()) };
            settings.push(Setting { line, key, value: value.unwrap_or_default().into() });
        }
        line += piece.matches('\n').count() as u32;
    }
    Unpacked { settings, files: Vec::new() }
}
