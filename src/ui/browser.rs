//! What the page needs of the browser besides drawing: files in, files out, the focus and the time.

use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Element, File, FileList, HtmlAnchorElement, HtmlElement, Url};

use crate::controller::{GivenFile, LogExtract, MAX_FILE_BYTES};

/// How much of a large file is read at once. The page's thread is held for a few milliseconds by each piece.
const PIECE: u64 = 256 << 10;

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
            read_large(&file).await
        } else if let Some(bytes) = bytes_of(&file).await {
            GivenFile::Read { name, bytes }
        } else {
            GivenFile::Unreadable { name }
        });
    }
    given
}

async fn bytes_of(blob: &Blob) -> Option<Vec<u8>> {
    Some(js_sys::Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?).to_vec())
}

/// Only a ResourceManager's log may be so large, and only the lines that tell something are kept.
async fn read_large(file: &File) -> GivenFile {
    let (name, size) = (file.name(), file.size() as u64);
    let mut extract = LogExtract::new(size);
    for start in (0..size).step_by(PIECE as usize) {
        let Ok(piece) = file.slice_with_f64_and_f64(start as f64, (start + PIECE) as f64) else {
            return GivenFile::Unreadable { name };
        };
        let Some(bytes) = bytes_of(&piece).await else { return GivenFile::Unreadable { name } };
        if let Err(why) = extract.push(&bytes) {
            return GivenFile::TooLarge { name, why };
        }
    }
    GivenFile::Read { name, bytes: extract.finish().into_bytes() }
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
        focus_in_place(element);
    }
}

pub fn focus_in_place(element: &HtmlElement) {
    let options = web_sys::FocusOptions::new();
    options.set_prevent_scroll(true);
    _ = element.focus_with_options(&options);
}

/// Scrolls `picture`, and nothing around it, so that `element` is in sight and clear of what is pinned at the top.
pub fn scroll_within(picture: &Element, element: &Element) {
    const MARGIN: f64 = 36.0;
    let (frame, place) = (picture.get_bounding_client_rect(), element.get_bounding_client_rect());
    let pinned = picture.query_selector(".pinned, .toolbar").ok().flatten();
    let top = pinned.map_or(frame.top(), |pinned| pinned.get_bounding_client_rect().bottom());
    let distance =
        |start: f64, end: f64, least: f64, most: f64| (end + MARGIN - most).max(0.0).min(start - MARGIN - least);
    let right = frame.left() + f64::from(picture.client_width());
    picture.scroll_by_with_x_and_y(
        distance(place.left(), place.right(), frame.left(), right),
        distance(place.top(), place.bottom(), top, frame.bottom()),
    );
}
