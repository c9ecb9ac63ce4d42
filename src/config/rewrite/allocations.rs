//! What [`AllocationFile::set`](crate::config::AllocationFile::set) does, done to the file's text.

use roxmltree::Node;

use super::splice::Splices;
use crate::config::fair::PLACEMENT;
use crate::config::text::keeping_line_ends;
use crate::config::xml::{Xml, escaped};
use crate::config::{Problem, pasted};

/// The key must be one that the parsed file has accepted.
pub fn set_in_allocations(file: &str, text: &str, key: &str, value: &str) -> Result<String, Problem> {
    keeping_line_ends(&pasted::content(file, text).0, |text| set(file, text, key, value))
}

fn set(file: &str, text: &str, key: &str, value: &str) -> Result<String, Problem> {
    let rest = key.trim().trim_start_matches("fair.");
    let (path, tag) = rest.rsplit_once('.').unwrap_or(("", rest));
    let xml = Xml::parse(file, text)?;
    let (top, mut splices) = (xml.root(), Splices::new(text, xml.root()));
    let has_root = top.children().any(|child| is_owner(child, "queue", "root"));
    let (kind, names): (_, Vec<_>) = match path.strip_prefix("user.") {
        Some(user) => ("user", vec![user]),
        None => ("queue", path.split_terminator('.').skip(usize::from(!has_root && path != "root")).collect()),
    };
    let creates = !value.is_empty() && tag != "removed";
    // There can be several: Hadoop merges elements of one name.
    let mut owners = vec![top];
    for name in names {
        let children = owners.iter().flat_map(Node::children);
        let found: Vec<_> = children.filter(|&child| is_owner(child, kind, name)).collect();
        if let (Some(&parent), true) = (owners.last(), found.is_empty() && creates) {
            if path == "root" && top.children().any(is_queue) {
                enclose_in_root(top, text, &mut splices);
            } else {
                splices.append(parent, &[format!("<{kind} name=\"{}\"/>", escaped(name))]);
            }
            return set(file, &splices.finish(), key, value);
        }
        owners = found;
    }
    match (tag, value.trim()) {
        ("removed", "true") => owners.iter().for_each(|&queue| splices.remove(queue)),
        ("removed", _) => {}
        ("type", value) => owners.iter().for_each(|&queue| set_type(queue, value == "parent", text, &mut splices)),
        _ => set_element(&owners, tag, value, &mut splices),
    }
    Ok(splices.finish())
}

fn is_queue(node: Node) -> bool {
    node.has_tag_name("queue") || node.has_tag_name("pool")
}

fn is_owner(node: Node, kind: &str, name: &str) -> bool {
    match node.attribute("name") {
        Some(own) if kind == "user" => node.has_tag_name(kind) && own == name,
        own => is_queue(node) && kind == "queue" && own.map(str::trim) == Some(name),
    }
}

/// Once root is written out no queue may stand beside it, and nothing but queues may move inside it.
fn enclose_in_root(top: Node, text: &str, splices: &mut Splices) {
    let mut queues = top.children().filter(|&child| is_queue(child));
    let Some(first) = queues.next() else { return };
    let end = queues.next_back().unwrap_or(first).range().end;
    let mut closing = format!("\n{}</queue>", splices.step);
    for other in first.next_siblings().filter(|&it| it.is_element() && !is_queue(it) && it.range().start < end) {
        closing += &format!("\n{}{}", splices.step, &text[other.range()]);
        splices.remove(other);
    }
    splices.insert_before(first, &["<queue name=\"root\">".into()]);
    splices.replace(end..end, closing);
}

fn set_type(queue: Node, is_parent: bool, text: &str, splices: &mut Splices) {
    let place = match (queue.attribute_node("type"), queue.attribute_node("name")) {
        (Some(old), _) => text[..old.range().start].trim_end().len()..old.range().end,
        (None, Some(name)) => name.range().end..name.range().end,
        (None, None) => return,
    };
    splices.replace(place, if is_parent { " type=\"parent\"" } else { "" }.into());
}

fn set_element(owners: &[Node], tag: &str, value: &str, splices: &mut Splices) {
    let plain = |tag: &str| tag.replace("ingMode", "ingPolicy");
    let fields = owners.iter().flat_map(Node::children);
    let mut old: Vec<_> = fields.filter(|field| plain(field.tag_name().name()) == plain(tag)).collect();
    if let Some(&owner) = owners.last().filter(|_| !value.is_empty()) {
        let lines = match tag {
            PLACEMENT => {
                let rules = value.trim().lines().map(|rule| format!("{}{rule}", splices.step));
                [format!("<{tag}>")].into_iter().chain(rules).chain([format!("</{tag}>")]).collect()
            }
            _ => vec![format!("<{tag}>{}</{tag}>", escaped(value))],
        };
        match (old.pop(), owner.children().find(|&child| is_queue(child))) {
            (Some(last), _) => splices.replace(last.range(), lines.join(&format!("\n{}", splices.step))),
            (None, Some(queue)) if is_queue(owner) => splices.insert_before(queue, &lines),
            (None, _) => splices.append(owner, &lines),
        }
    }
    old.into_iter().for_each(|field| splices.remove(field));
}
