//! A picture as an SVG file that stands by itself: with a title, a legend, and its styles written into it.

use wasm_bindgen::JsCast;
use web_sys::{Element, XmlSerializer};

use crate::controller::{escaped, without_forbidden_characters};

const STYLES: [&str; 14] = [
    "fill",
    "fill-opacity",
    "stroke",
    "stroke-width",
    "stroke-dasharray",
    "stroke-linecap",
    "stroke-linejoin",
    "paint-order",
    "opacity",
    "font-family",
    "font-size",
    "font-weight",
    "text-anchor",
    "display",
];
const TITLE_HEIGHT: f64 = 40.0;
const LEGEND_ROW: f64 = 20.0;
/// At most, for the title's font.
const LETTER_WIDTH: f64 = 9.0;

/// The diagrams in `picture`, one under the other; `None` if it has none.
pub fn svg_file(picture: &Element, title: &str) -> Option<String> {
    let mut width = title.chars().count() as f64 * LETTER_WIDTH + 24.0;
    let (mut body, mut height) = (String::new(), TITLE_HEIGHT);
    for diagram in all(picture, "svg.diagram") {
        let size = diagram.get_bounding_client_rect();
        body += &format!("<g transform=\"translate(0 {height})\">{}</g>", with_styles(&diagram)?);
        width = width.max(size.width());
        height += size.height();
    }
    if body.is_empty() {
        return None;
    }
    for entry in all(picture, ".legend span") {
        height += LEGEND_ROW;
        body += &legend_row(&entry, height)?;
    }
    height += LEGEND_ROW;
    let (title, ink) = (escaped(title), style_of(picture, "color")?);
    let paper = style_of(&picture.query_selector("svg.diagram").ok()??, "background-color")?;
    Some(without_forbidden_characters(&format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"sans-serif\" font-size=\"12\" fill=\"{ink}\"><title>{title}</title>\
         <rect width=\"100%\" height=\"100%\" fill=\"{paper}\"/>\
         <text x=\"12\" y=\"26\" font-size=\"16\" font-weight=\"bold\">{title}</text>{body}</svg>"
    )))
}

fn all(parent: &Element, selector: &str) -> Vec<Element> {
    let list = parent.query_selector_all(selector).ok();
    list.iter()
        .flat_map(|list| (0..list.length()).filter_map(|index| Some(list.get(index)?.unchecked_into())))
        .collect()
}

fn with_styles(diagram: &Element) -> Option<String> {
    let copy: Element = diagram.clone_node_with_deep(true).ok()?.unchecked_into();
    for (original, copy) in all(diagram, "*").iter().zip(all(&copy, "*")).chain([(diagram, copy.clone())]) {
        let style = STYLES.iter().filter_map(|name| Some(format!("{name}:{};", style_of(original, name)?)));
        copy.set_attribute("style", &style.collect::<String>()).ok()?;
        for name in ["class", "role", "tabindex"] {
            copy.remove_attribute(name).ok()?;
        }
    }
    XmlSerializer::new().ok()?.serialize_to_string(&copy).ok()
}

/// A swatch with the fill and the top border of the entry's own, and its text.
fn legend_row(entry: &Element, baseline: f64) -> Option<String> {
    let swatch = entry.first_element_child()?;
    let border = style_of(&swatch, "border-top-style")?;
    let stroke = if border == "none" { "none".into() } else { style_of(&swatch, "border-top-color")? };
    let dashes = if border == "dashed" { "3 2" } else { "none" };
    let (fill, size) = (style_of(&swatch, "background-color")?, swatch.get_bounding_client_rect());
    Some(format!(
        "<rect x=\"12\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"{fill}\" stroke=\"{stroke}\" stroke-dasharray=\"{dashes}\"/>\
         <text x=\"36\" y=\"{baseline}\">{}</text>",
        baseline - 4.0 - size.height() / 2.0,
        size.width(),
        size.height(),
        escaped(&entry.text_content()?)
    ))
}

/// Slide programs read neither `color(srgb …)`, which is what mixed colours compute to, nor a transparent `rgba`.
fn style_of(element: &Element, name: &str) -> Option<String> {
    let value = web_sys::window()?.get_computed_style(element).ok()??.get_property_value(name).ok()?;
    if value == "rgba(0, 0, 0, 0)" {
        return Some("none".into());
    }
    let Some(rest) = value.strip_prefix("color(srgb ") else { return Some(value) };
    let channels = rest.split([' ', ')']).take(3).filter_map(|channel| channel.parse::<f32>().ok());
    Some(channels.fold("#".into(), |hex, channel| format!("{hex}{:02x}", (channel * 255.0).round() as u8)))
}
