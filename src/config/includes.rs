//! `xi:include`, which is followed only among the files that were given. No other file is ever opened.

use roxmltree::Node;

use super::text::base_name;
use super::xml::Xml;

/// The files that an include can name.
#[derive(Default)]
pub struct Includes<'a> {
    given: Vec<&'a str>,
    /// The names and texts of the included files that have not been read yet.
    unread: Vec<(&'a str, &'a str)>,
}

impl<'a> Includes<'a> {
    /// For reading `files` as a whole. Each included one is read once, in the place of its first include.
    pub fn among(files: &[(&'a str, &'a str)]) -> Self {
        let named: Vec<_> = files.iter().flat_map(|(_, text)| included_by(text)).collect();
        let unread = files.iter().copied().filter(|(name, _)| named.iter().any(|it| it == base_name(name))).collect();
        Self { unread, ..Self::beside(files.iter().map(|&(name, _)| name)) }
    }

    /// For reading one file's own keys, when files of these names come with it.
    pub fn beside(names: impl Iterator<Item = &'a str>) -> Self {
        Self { given: names.map(base_name).collect(), unread: Vec::new() }
    }

    pub fn is_given(&self, href: &str) -> bool {
        self.given.contains(&base_name(href))
    }

    /// The files that wait for an include to read them.
    pub fn unread(&self) -> Vec<&'a str> {
        self.unread.iter().map(|&(name, _)| name).collect()
    }

    pub fn take(&mut self, href: &str) -> Option<(&'a str, &'a str)> {
        let index = self.unread.iter().position(|(name, _)| base_name(name) == base_name(href))?;
        Some(self.unread.remove(index))
    }
}

pub(super) fn href_of<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.has_tag_name("include").then(|| node.attribute("href").unwrap_or_default())
}

/// The names, without folders, of the files that a text includes.
pub fn included_by(text: &str) -> Vec<String> {
    let Some(xml) = text.contains("include").then(|| Xml::parse("", text.trim_start()).ok()).flatten() else {
        return Vec::new();
    };
    xml.root().descendants().filter_map(href_of).map(|href| base_name(href).to_owned()).collect()
}
