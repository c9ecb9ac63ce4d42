//! JSON as tools and people write it: streams of values, comments, trailing commas, numbers in quotes.

use roxmltree::Node;
use rustc_hash::FxHashMap;
use serde::de::{self, Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::xml::{Xml, text_of};
use super::{FileProblem, JsonSyntax, Origin, Problem};

/// The values of a file, and where things stand in it.
pub struct Json {
    /// Each top-level value with its line.
    pub values: Vec<(u32, Value)>,
    origin: Origin,
    /// The lines on which each string that could be a Hadoop key stands.
    key_lines: FxHashMap<String, Vec<u32>>,
}

impl Json {
    /// Whether the text starts as JSON does. A TOML table's heading does not.
    pub fn starts(text: &str) -> bool {
        let mut rest = text.trim_start();
        while let Some(length) = comment_length(rest) {
            rest = rest[length..].trim_start();
        }
        let opens_list = |items: &str| items.trim_start().starts_with(['{', ']', '/']);
        rest.starts_with('{') || rest.strip_prefix('[').is_some_and(opens_list)
    }

    pub fn parse(file: &str, text: &str) -> Result<Self, Problem> {
        let mut json = Self { values: Vec::new(), origin: Origin::new(file), key_lines: FxHashMap::default() };
        let strict = json.scan(text);
        let mut stream = serde_json::Deserializer::from_slice(&strict).into_iter::<Repeating>();
        let (mut line, mut counted) = (1, 0);
        loop {
            let start = strict.len() - strict[stream.byte_offset()..].trim_ascii_start().len();
            line += strict[counted..start].iter().filter(|&&byte| byte == b'\n').count() as u32;
            counted = start;
            match stream.next() {
                None => return Ok(json),
                Some(Ok(Repeating(value))) => json.values.push((line, value)),
                Some(Err(error)) => {
                    let (line, column) = (error.line(), error.column());
                    // The parser tells its errors apart only by their messages.
                    let cause = match error.to_string().replace(&format!(" at line {line} column {column}"), "") {
                        _ if error.is_eof() => JsonSyntax::Unclosed,
                        cause if cause == "expected value" => {
                            let rest = text
                                .lines()
                                .nth(line.saturating_sub(1))
                                .and_then(|it| it.get(column.saturating_sub(1)..));
                            let word = rest.unwrap_or_default().split([',', ' ', '}', ']']).next().unwrap_or_default();
                            JsonSyntax::NotAValue(word.into())
                        }
                        cause if cause.starts_with("recursion") => JsonSyntax::TooDeep,
                        cause => JsonSyntax::Other(cause),
                    };
                    return Err(json.origin.at(line as u32, column as u32).problem(FileProblem::Json(cause)));
                }
            }
        }
    }

    /// Reads either of the forms in which the ResourceManager answers.
    pub fn or_xml(file: &str, text: &str) -> Result<Self, Problem> {
        if text.trim_start().starts_with('<') {
            Self::from_xml(file, text.trim_start())
        } else {
            Self::parse(file, text)
        }
    }

    /// The XML form of a REST message, in the shape of its JSON form.
    fn from_xml(file: &str, text: &str) -> Result<Self, Problem> {
        let xml = Xml::parse(file, text)?;
        let top = Map::from_iter([(xml.root().tag_name().name().to_owned(), element_value(xml.root()))]);
        Ok(Self { values: vec![(1, top.into())], origin: Origin::new(file), key_lines: FxHashMap::default() })
    }

    /// Notes the lines of keys, and blanks comments and trailing commas so that every place stays what it was.
    fn scan(&mut self, text: &str) -> Vec<u8> {
        let mut strict = text.as_bytes().to_vec();
        let (mut at, mut line, mut comma) = (0, 1, None);
        while let Some(&byte) = strict.get(at) {
            let comment = if matches!(byte, b'/' | b'#') { comment_length(&text[at..]) } else { None };
            let end = at + if byte == b'"' { string_length(&strict[at..]) } else { comment.unwrap_or(1) };
            if comment.is_some() {
                strict[at..end].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            } else if !byte.is_ascii_whitespace() {
                if let (Some(comma), b'}' | b']') = (comma, byte) {
                    strict[comma] = b' ';
                }
                comma = (byte == b',').then_some(at);
                let string = text.get(at + 1..end - 1).map(str::trim);
                if let Some(key) = string.filter(|key| key.starts_with("yarn") || key.starts_with("resourcemanager")) {
                    self.key_lines.entry(key.into()).or_default().push(line);
                }
            }
            line += strict[at..end].iter().filter(|&&byte| byte == b'\n').count() as u32;
            at = end;
        }
        strict
    }

    pub fn lines_of(&self, key: &str) -> &[u32] {
        self.key_lines.get(key).map_or(&[], Vec::as_slice)
    }

    /// Where a key is last written.
    pub fn origin_of(&self, key: &str) -> Origin {
        Origin { line: self.lines_of(key).last().copied(), ..self.origin.clone() }
    }

    /// Every object at any depth, outer objects first.
    pub fn objects(&self) -> Vec<&Value> {
        let (mut found, mut open) = (Vec::new(), self.values.iter().rev().map(|(_, value)| value).collect::<Vec<_>>());
        while let Some(value) = open.pop() {
            match value {
                Value::Array(items) => open.extend(items.iter().rev()),
                Value::Object(members) => {
                    found.push(value);
                    open.extend(members.iter().rev().filter(|(name, _)| !is_metadata(name)).map(|(_, inner)| inner));
                }
                _ => {}
            }
        }
        found
    }
}

/// A value in which objects under one name make a list, as in the ResourceManager's repeated `"entry"`.
struct Repeating(Value);

impl<'de> Deserialize<'de> for Repeating {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Value::Null)).map(Self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, scalar: $type) -> Result<Value, E> { Ok(scalar.into()) })*
    };
}

impl<'de> de::Visitor<'de> for Repeating {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).map(|item| item.map(|Self(value)| value)).collect()
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some((name, Self(value))) = entries.next_entry::<String, _>()? {
            match members.entry(name).or_insert(Value::Null) {
                slot if value.is_object() => add_item(slot, value),
                slot => *slot = value,
            }
        }
        Ok(members.into())
    }
}

fn add_item(slot: &mut Value, item: Value) {
    match slot {
        Value::Array(items) => items.push(item),
        Value::Null => *slot = item,
        _ => *slot = Value::Array(vec![slot.take(), item]),
    }
}

/// Ambari lists keys a second time under this name, to say which are final or hidden.
pub(super) fn is_metadata(member: &str) -> bool {
    member == "properties_attributes"
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") || text.starts_with('#') {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let inside = text.strip_prefix("/*")?;
    Some(inside.find("*/").map_or(text.len(), |end| end + 4))
}

fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while bytes.get(at).is_some_and(|&byte| byte != b'"') {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}

fn element_value(element: Node) -> Value {
    let mut members: Map<_, _> = element.attributes().map(|it| (it.name().to_owned(), it.value().into())).collect();
    for child in element.children().filter(Node::is_element) {
        add_item(members.entry(child.tag_name().name()).or_insert(Value::Null), element_value(child));
    }
    if members.is_empty() { text_of(element).into() } else { members.into() }
}

/// Ways to read a value that forgive how it was written.
pub trait Loose {
    /// Any scalar, as text.
    fn scalar(&self) -> Option<String>;
    /// A scalar without its padding, unless nothing is left.
    fn word(&self) -> Option<String>;
    /// A finite number, in quotes or not.
    fn number(&self) -> Option<f64>;
    /// A list's items. REST replies write a list of one as the item itself, and an empty list as `null`.
    fn items(&self) -> &[Value];
}

impl Loose for Value {
    fn scalar(&self) -> Option<String> {
        match self {
            Self::String(text) => Some(text.clone()),
            Self::Number(_) | Self::Bool(_) => Some(self.to_string()),
            _ => None,
        }
    }

    fn word(&self) -> Option<String> {
        self.scalar().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn number(&self) -> Option<f64> {
        self.as_f64().or_else(|| self.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
    }

    fn items(&self) -> &[Value] {
        match self {
            Self::Array(items) => items,
            Self::Null => &[],
            one => std::slice::from_ref(one),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn comments_and_trailing_commas_are_passed_over_but_not_inside_strings() {
        let json = Json::parse("t.json", "// é\n{\"a\": [1, /* 2, */],}\n\n{\"b\": \"\\\"//,]\"}").unwrap();
        assert_eq!(json.values, [(2, json!({"a": [1]})), (4, json!({"b": "\"//,]"}))]);
    }

    #[test]
    fn repeated_objects_make_a_list_and_of_other_values_the_last_wins() {
        let json = Json::parse("t.json", r#"{"entry": {"a": 1}, "n": 1, "entry": {"a": 2}, "n": 2}"#).unwrap();
        assert_eq!(json.values[0].1, json!({"entry": [{"a": 1}, {"a": 2}], "n": 2}));
    }

    #[test]
    fn broken_json_is_refused_with_its_place() {
        let refusal = |text: &str| Json::parse("t.json", text).err().unwrap().to_string();
        assert_eq!(refusal("{}\n{\"a\" 1}"), "t.json:2:6: not valid JSON: expected `:`");
        assert_eq!(refusal("{\"é\\"), "t.json:1:5: not valid JSON: it ends before its brackets are closed");
        assert!(refusal(&"[".repeat(100_000)).ends_with("values nest more than 128 deep"));
    }
}
