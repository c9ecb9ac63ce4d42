//! XML text to a tree, with errors in our own form. Nothing here ever reads a file or a URL.

use roxmltree::{Document, Error, Node, ParsingOptions};

use super::{FileProblem, Origin, Problem, XmlSyntax};

/// The parser recurses, so depth is checked before it runs. Real files nest a few levels.
const MAX_DEPTH: usize = 100;
const MAX_EXPANSION: u64 = 256 << 20;

pub struct Xml<'a> {
    document: Document<'a>,
    origin: Origin,
    /// The offset at which each line starts, so that locating every element stays linear.
    line_starts: Vec<usize>,
}

impl<'a> Xml<'a> {
    pub fn parse(file: &str, text: &'a str) -> Result<Self, Problem> {
        let origin = Origin::new(file);
        if let Some(offset) = too_deep(text) {
            return Err(origin.at_offset(text, offset).problem(FileProblem::XmlTooDeep { limit: MAX_DEPTH }));
        }
        if let Some(offset) = expands_too_far(text) {
            let why = FileProblem::EntitiesTooLarge { megabytes: MAX_EXPANSION >> 20 };
            return Err(origin.at_offset(text, offset).problem(why));
        }
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(text, options).map_err(|error| malformed(&origin, text, &error))?;
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Ok(Self { document, origin, line_starts })
    }

    pub fn root(&self) -> Node<'_, 'a> {
        self.document.root_element()
    }

    pub fn origin_of(&self, node: Node) -> Origin {
        self.origin.clone().at_line(self.line_starts.partition_point(|&start| start <= node.range().start) as u32)
    }

    /// A template can be well-formed. Its marks count only outside values, where Hadoop's own `{{PWD}}` may stand.
    pub fn template_warning(&self) -> Option<Problem> {
        let is_marked = |text: &str| ["{%", "{{", "[%", "<%"].iter().any(|mark| text.contains(mark));
        let marked = self.root().descendants().filter(Node::is_element).find(|&element| {
            let is_structure = element.has_tag_name("name") || element.first_element_child().is_some();
            (is_structure && is_marked(&text_of(element))) || element.attribute("name").is_some_and(is_marked)
        })?;
        Some(self.origin_of(marked).problem(FileProblem::WellFormedTemplate))
    }
}

/// All the text directly inside an element, across any comments.
pub fn text_of(element: Node) -> String {
    element.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}

/// Text that stays text between tags and inside double quotes.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\r', "&#13;")
}

/// XML has no way at all to write most control characters, so they become the replacement character.
pub fn without_forbidden_characters(text: &str) -> String {
    let is_forbidden = |c: char| (c < ' ' && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    text.replace(is_forbidden, "\u{FFFD}")
}

/// The name of the first element, found without parsing so that a broken file has one too.
pub fn root_tag(text: &str) -> &str {
    let mut rest = text;
    while let Some((_, tag)) = rest.split_once('<') {
        if tag.starts_with(char::is_alphabetic) {
            return tag.split(|c: char| c.is_whitespace() || c == '>' || c == '/').next().unwrap_or_default();
        }
        rest = tag.strip_prefix("!--").map_or(tag, |comment| comment.split_once("-->").unwrap_or_default().1);
    }
    ""
}

/// Where the entities are declared, if filling them in could take more than [`MAX_EXPANSION`].
fn expands_too_far(text: &str) -> Option<usize> {
    let values = text.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let open = declaration.find(['"', '\''])?;
        declaration[open + 1..].split(&declaration[open..=open]).next()
    });
    // The parser itself allows 255 references within one.
    let longest = values.clone().map(|it| it.len() as u64).max()?
        * if values.clone().any(|it| it.contains('&')) { 255 } else { 1 };
    text.find("<!ENTITY").filter(|_| longest * text.matches('&').count() as u64 > MAX_EXPANSION)
}

fn malformed(origin: &Origin, text: &str, error: &Error) -> Problem {
    let at = error.pos();
    let place = origin.clone().at(at.row, at.col);
    let line = text.lines().nth(at.row.saturating_sub(1) as usize).unwrap_or_default();
    if ["<%", "{%", "<#"].iter().any(|mark| line.contains(mark)) {
        return place.problem(FileProblem::MalformedTemplate);
    } else if matches!(error, Error::UnknownEntityReference(..)) && text.contains("<!ENTITY") {
        return place.problem(FileProblem::ExternalEntity);
    }
    let (origin, cause) = match error {
        Error::NoRootNode if text.trim().is_empty() => (origin.clone(), XmlSyntax::Empty),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            (origin.clone().at_offset(text, text.trim_end().len()), XmlSyntax::Unclosed)
        }
        Error::UnexpectedCloseTag(expected, found, _) => {
            (place, XmlSyntax::WrongEndTag { expected: expected.clone(), found: found.clone() })
        }
        _ if at.row == 1 && line.starts_with("<?xml") && !line.contains("?>") => {
            (place, XmlSyntax::UnclosedDeclaration)
        }
        Error::UnknownToken(_) if !text.trim_start().starts_with('<') => (place, XmlSyntax::NoMarkup),
        Error::UnknownToken(_) => (place, XmlSyntax::Stray),
        _ => (place, XmlSyntax::Other(error.to_string().replace(&format!(" at {at}"), ""))),
    };
    origin.problem(FileProblem::Xml(cause))
}

/// The offset of the first tag that opens past [`MAX_DEPTH`].
fn too_deep(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0_usize, 0);
    while let Some(start) = text[at..].find('<').map(|found| at + found) {
        let tag = &text[start..];
        let skipped =
            [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")].into_iter().find(|(open, _)| tag.starts_with(open));
        at = start + skipped.map_or(Some(1), |(_, close)| tag.find(close))?;
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if skipped.is_none() && !tag.starts_with("<!") && !closes_itself(&tag[1..]) {
            depth += 1;
            if depth > MAX_DEPTH {
                return Some(start);
            }
        }
    }
    None
}

fn closes_itself(tag: &str) -> bool {
    let mut quote = None;
    let end = tag.char_indices().find(|&(_, c)| {
        if quote == Some(c) {
            quote = None;
        } else if quote.is_none() && matches!(c, '"' | '\'') {
            quote = Some(c);
        }
        c == '<' || (c == '>' && quote.is_none())
    });
    end.is_some_and(|(at, c)| c == '>' && tag[..at].ends_with('/'))
}
