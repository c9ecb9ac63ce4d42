//! Replacements in an XML text, gathered first and made at once, in the file's own indentation.

use std::ops::Range;

use roxmltree::Node;

pub struct Splices<'a> {
    text: &'a str,
    /// One level of indentation.
    pub step: &'a str,
    replacements: Vec<(Range<usize>, String)>,
}

impl<'a> Splices<'a> {
    pub fn new(text: &'a str, root: Node) -> Self {
        let mut splices = Self { text, step: "  ", replacements: Vec::new() };
        let outer = splices.indent_at(root.range().start).unwrap_or("");
        let inner = root.first_element_child().and_then(|first| splices.indent_at(first.range().start));
        splices.step = inner.and_then(|inner| inner.strip_prefix(outer)).filter(|it| !it.is_empty()).unwrap_or("  ");
        splices
    }

    /// The blank space before an offset, if nothing else comes before it on its line.
    fn indent_at(&self, offset: usize) -> Option<&'a str> {
        let before = self.text[..offset].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with('\n')).then(|| &self.text[before.len()..offset])
    }

    pub fn replace(&mut self, range: Range<usize>, text: String) {
        self.replacements.push((range, text));
    }

    /// Takes the element's lines with it, if it has them to itself.
    pub fn remove(&mut self, element: Node) {
        let Range { start, end } = element.range();
        let after = self.text[end..].trim_start_matches([' ', '\t']).strip_prefix('\n');
        let lines =
            self.indent_at(start).zip(after).map(|(indent, rest)| start - indent.len()..self.text.len() - rest.len());
        self.replace(lines.unwrap_or(start..end), String::new());
    }

    /// Puts lines before `sibling`, at its indentation.
    pub fn insert_before(&mut self, sibling: Node, lines: &[String]) {
        let start = sibling.range().start;
        let newline = format!("\n{}", self.indent_at(start).unwrap_or(""));
        self.replace(start..start, lines.join(&newline) + &newline);
    }

    /// Puts lines at the end of `parent`. A line break inside one belongs to a value, so nothing is indented after it.
    pub fn append(&mut self, parent: Node, lines: &[String]) {
        if lines.is_empty() {
            return;
        }
        let Range { start, end } = parent.range();
        let outer = self.indent_at(start).unwrap_or("");
        let sibling = parent.last_element_child().and_then(|last| self.indent_at(last.range().start));
        let newline = sibling.map_or_else(|| format!("\n{outer}{}", self.step), |indent| format!("\n{indent}"));
        let lines: String = lines.iter().map(|line| format!("{newline}{line}")).collect();
        if self.text[..end].ends_with("/>") {
            return self.replace(end - 2..end, format!(">{lines}\n{outer}</{}>", parent.tag_name().name()));
        }
        let closing = self.text[..end].rfind('<').unwrap_or(start);
        let content_end = self.text[..closing].trim_end().len();
        let gap = if self.text[content_end..closing].contains('\n') { String::new() } else { format!("\n{outer}") };
        self.replace(content_end..content_end, lines + &gap);
    }

    pub fn finish(mut self) -> String {
        self.replacements.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut result, mut copied) = (String::new(), 0);
        for (range, text) in &self.replacements {
            result += &self.text[copied.min(range.start)..range.start];
            result += text;
            copied = copied.max(range.end);
        }
        result + &self.text[copied..]
    }
}
