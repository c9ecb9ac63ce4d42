//! What the page needs of the browser besides drawing: files in, files out, the focus and the time.

use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Element, File, FileList, HtmlAnchorElement, HtmlElement, Url};

use crate::controller::{GivenFile, MAX_FILE_BYTES, without_forbidden_characters};

/// Real time, in milliseconds.
pub fn now() -> f64 {
    js_sys::Date::now()
}

/// A moment in milliseconds since 1970, in the reader's own language and time zone.
pub fn local_time(millis: u64) -> String {
    js_sys::Date::new(&(millis as f64).into()).to_locale_string("default", &JsValue::UNDEFINED).into()
}

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

pub async fn read(files: Vec<File>) -> Vec<GivenFile> {
    let mut given = Vec::new();
    for file in files {
        let name = file.name();
        given.push(if file.size() > MAX_FILE_BYTES as f64 {
            GivenFile::TooLarge { name }
        } else if let Ok(buffer) = JsFuture::from(file.array_buffer()).await {
            GivenFile::Read { name, bytes: js_sys::Uint8Array::new(&buffer).to_vec() }
        } else {
            GivenFile::Unreadable { name }
        });
    }
    given
}

pub fn prefers_dark() -> bool {
    let query = web_sys::window().and_then(|window| window.match_media("(prefers-color-scheme: dark)").ok()?);
    query.is_some_and(|query| query.matches())
}

/// Has the browser save `text` as a file; `None` if it would not.
pub fn download(name: &str, text: &str) -> Option<()> {
    let blob = Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into())).ok()?;
    let url = Url::create_object_url_with_blob(&blob).ok()?;
    let link: HtmlAnchorElement = web_sys::window()?.document()?.create_element("a").ok()?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    // Some browsers fetch the blob only after the click has returned.
    gloo_timers::callback::Timeout::new(60_000, move || _ = Url::revoke_object_url(&url)).forget();
    Some(())
}

/// Marks `button` for a moment with whether it worked; pages that are not served securely have no clipboard.
pub fn copy(text: &str, button: Element) {
    let clipboard =
        web_sys::window().map(|window| window.navigator().clipboard()).filter(|clipboard| !clipboard.is_undefined());
    let written = clipboard.map(|clipboard| JsFuture::from(clipboard.write_text(text)));
    wasm_bindgen_futures::spawn_local(async move {
        let has_worked = match written {
            Some(written) => written.await.is_ok(),
            None => false,
        };
        _ = button.set_attribute("data-outcome", if has_worked { "✓" } else { "failed" });
        gloo_timers::callback::Timeout::new(2000, move || _ = button.remove_attribute("data-outcome")).forget();
    });
}

pub fn reveal(element: &Element) {
    element.set_scroll_top(0);
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Focuses a control. A text field starts out with its placeholder selected, since Yew would reset a `value` at each render.
pub fn focus_with_placeholder(control: &HtmlElement) {
    _ = control.focus();
    if let Some(input) = control.dyn_ref::<web_sys::HtmlInputElement>() {
        input.set_value(&input.placeholder());
        input.select();
    }
}

/// Focuses `element` if nothing else has the focus, and the document is not a frame in another.
pub fn take_idle_focus(element: &HtmlElement) {
    let is_idle = |document: web_sys::Document| {
        document.has_focus() == Ok(true) && document.active_element().is_none_or(|active| active.tag_name() == "BODY")
    };
    if element.owner_document().is_some_and(is_idle) {
        let options = web_sys::FocusOptions::new();
        options.set_prevent_scroll(true);
        _ = element.focus_with_options(&options);
    }
}

/// The first SVG in `parent` as a file, with its styles written into it.
pub fn svg_in(parent: &Element) -> Option<String> {
    const STYLES: [&str; 14] = [
        "fill",
        "fill-opacity",
        "stroke",
        "stroke-width",
        "stroke-dasharray",
        "stroke-linecap",
        "stroke-linejoin",
        "opacity",
        "font-family",
        "font-size",
        "font-weight",
        "text-anchor",
        "display",
        "background-color",
    ];
    let (window, svg) = (web_sys::window()?, parent.query_selector("svg.diagram").ok()??);
    let copy: Element = svg.clone_node_with_deep(true).ok()?.unchecked_into();
    let (originals, copies) = (svg.query_selector_all("*").ok()?, copy.query_selector_all("*").ok()?);
    let inner = (0..originals.length())
        .filter_map(|index| Some((originals.get(index)?.unchecked_into(), copies.get(index)?.unchecked_into())));
    for (original, copy) in inner.chain([(svg, copy.clone())]) {
        let computed = window.get_computed_style(&original).ok()??;
        let style = STYLES
            .iter()
            .filter_map(|name| Some(format!("{name}:{};", plain_colour(computed.get_property_value(name).ok()?))));
        copy.set_attribute("style", &style.collect::<String>()).ok()?;
        for name in ["class", "role", "tabindex"] {
            copy.remove_attribute(name).ok()?;
        }
    }
    Some(without_forbidden_characters(&web_sys::XmlSerializer::new().ok()?.serialize_to_string(&copy).ok()?))
}

/// Slide programs do not read `color(srgb …)`, which is what mixed colours compute to.
fn plain_colour(value: String) -> String {
    let channels = value
        .strip_prefix("color(srgb ")
        .map(|rest| rest.split([' ', ')']).take(3).filter_map(|channel| channel.parse::<f32>().ok()));
    channels.map_or(value.clone(), |channels| {
        channels.fold("#".into(), |hex, channel| format!("{hex}{:02x}", (channel * 255.0).round() as u8))
    })
}
