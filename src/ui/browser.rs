//! What the page needs of the browser besides drawing: files in, files out, and the time.

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileList, HtmlAnchorElement, Url};

use crate::config::text::{self, MAX_FILE_BYTES};
use crate::config::{Origin, Problem};

/// A file's name and its text.
pub type NamedText = (String, String);

/// Real time, in milliseconds.
pub fn now() -> f64 {
    js_sys::Date::now()
}

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

pub async fn read(files: Vec<File>) -> Result<Vec<NamedText>, Problem> {
    let mut texts = Vec::new();
    for file in files {
        let name = file.name();
        if file.size() > MAX_FILE_BYTES as f64 {
            return Err(text::too_large(&name));
        }
        let unreadable = |_| Origin::new(name.as_str()).problem("the browser cannot read it; is it a folder?");
        let buffer = JsFuture::from(file.array_buffer()).await.map_err(unreadable)?;
        let text = text::decode(&name, &js_sys::Uint8Array::new(&buffer).to_vec())?;
        texts.push((name, text));
    }
    Ok(texts)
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
