//! An allocation file as written: a tree of elements that remember their lines.

use roxmltree::Node;

use super::FairProblem;
use crate::config::xml::{Xml, escaped, text_of};
use crate::config::{Origin, Problem};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AllocationFile {
    /// What `<allocations>` holds.
    pub(super) elements: Vec<Element>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    /// Untrimmed, since a space means something in an ACL.
    pub text: String,
    pub children: Vec<Element>,
    pub origin: Origin,
}

impl AllocationFile {
    /// Checks only that this is XML with the right root element; the settings check the rest.
    pub fn parse(file: &str, text: &str) -> Result<Self, Problem> {
        let xml = Xml::parse(file, text)?;
        let root = Element::of(xml.root(), &xml);
        if root.tag != "allocations" {
            return Err(root.origin.problem(FairProblem::NotAllocations { top: root.tag.clone() }));
        }
        let prolog = &text[..xml.root().range().start];
        let in_comment = |at: usize| prolog[..at].rfind("<!--") > prolog[..at].rfind("-->");
        if let Some((at, _)) = prolog.match_indices("<!DOCTYPE").find(|&(at, _)| !in_comment(at)) {
            return Err(Origin::new(file).at_offset(text, at).problem(FairProblem::Doctype));
        }
        Ok(Self { elements: root.children })
    }

    /// Whether this is Spark's `fairscheduler.xml`, which shares out one application's executors and only looks alike.
    pub fn is_sparks(&self) -> bool {
        let fields = || self.elements.iter().flat_map(|pool| &pool.children);
        let is_sparks_own = |field: &Element| field.tag == "minShare" || ["FAIR", "FIFO"].contains(&field.text.trim());
        self.elements.iter().all(|element| element.tag == "pool")
            && fields().all(|field| ["schedulingMode", "weight", "minShare"].contains(&field.tag.as_str()))
            && fields().any(is_sparks_own)
    }

    pub fn to_xml(&self) -> String {
        let mut xml = "<?xml version=\"1.0\"?>\n<allocations>\n".to_owned();
        self.elements.iter().for_each(|element| element.write(1, &mut xml));
        xml + "</allocations>\n"
    }
}

impl Element {
    fn of(node: Node, xml: &Xml) -> Self {
        Self {
            tag: node.tag_name().name().into(),
            attributes: node.attributes().map(|pair| (pair.name().into(), pair.value().into())).collect(),
            text: text_of(node),
            children: node.children().filter(Node::is_element).map(|child| Self::of(child, xml)).collect(),
            origin: xml.origin_of(node),
        }
    }

    /// Empty if the element has no such attribute.
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn is_queue(&self) -> bool {
        self.tag == "queue" || self.tag == "pool"
    }

    pub fn write(&self, depth: usize, xml: &mut String) {
        let (indent, tag) = ("  ".repeat(depth), &self.tag);
        *xml += &format!("{indent}<{tag}");
        for (name, value) in &self.attributes {
            *xml += &format!(" {name}=\"{}\"", escaped(value));
        }
        if !self.children.is_empty() {
            *xml += &format!(">{}\n", escaped(self.text.trim()));
            self.children.iter().for_each(|child| child.write(depth + 1, xml));
            *xml += &format!("{indent}</{tag}>\n");
        } else if self.text.is_empty() || (self.is_queue() && self.text.trim().is_empty()) {
            *xml += "/>\n";
        } else {
            *xml += &format!(">{}</{tag}>\n", escaped(&self.text));
        }
    }
}
