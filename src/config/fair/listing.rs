//! Everything that an allocation file says, under the keys that scenarios use.

use super::file::{AllocationFile, Element};

impl AllocationFile {
    /// In the file's order. Each queue is there with its `type`, even if it has no settings.
    pub fn listing(&self) -> Vec<(String, String)> {
        let mut listing = Vec::new();
        self.list(&self.elements, "", &mut listing);
        listing
    }

    fn list(&self, elements: &[Element], owner: &str, listing: &mut Vec<(String, String)>) {
        for element in elements {
            let name = element.attribute("name").trim();
            if element.is_queue() {
                let above = if owner.is_empty() && name != "root" { "root." } else { owner };
                let path = format!("{above}{name}.");
                let is_parent = element.attribute("type") == "parent" || element.children.iter().any(Element::is_queue);
                if path != "root." {
                    listing.push((format!("fair.{path}type"), if is_parent { "parent" } else { "leaf" }.into()));
                }
                self.list(&element.children, &path, listing);
            } else if element.tag == "user" && owner.is_empty() {
                self.list(&element.children, &format!("user.{name}."), listing);
            } else {
                let key = format!("fair.{owner}{}", element.tag);
                let value = self.get(&key).unwrap_or_else(|| element.text.trim().into());
                listing.push((key, value));
            }
        }
    }
}
