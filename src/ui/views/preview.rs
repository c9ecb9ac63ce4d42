//! A live figure within a form. It is in an iframe, so that it is what the snippet gives.

use gloo_timers::callback::Interval;
use web_sys::HtmlIFrameElement;
use yew::prelude::*;

/// In pixels. The iframe starts so low, and grows until its figure fits.
const LEAST_HEIGHT: i32 = 60;
const MEASURE_EVERY_MS: u32 = 200;

#[derive(Properties, PartialEq)]
pub struct PreviewProps {
    pub address: AttrValue,
    pub onmeasure: Callback<i32>,
}

#[component]
pub fn Preview(PreviewProps { address, onmeasure }: &PreviewProps) -> Html {
    let (frame, height) = (use_node_ref(), use_state(|| LEAST_HEIGHT));
    let (measured, grown, onmeasure) = (frame.clone(), height.clone(), onmeasure.clone());
    use_effect(move || {
        let timer = Interval::new(MEASURE_EVERY_MS, move || {
            if let Some(needed) = figure_height(&measured).filter(|&needed| needed != *grown) {
                grown.set(needed);
                onmeasure.emit(needed);
            }
        });
        move || drop(timer)
    });
    html!(<iframe class="preview" ref={frame} title="Preview of the figure" src={address} height={height.to_string()} loading="lazy" />)
}

/// `None` until the figure is drawn, and if it is of another origin.
fn figure_height(frame: &NodeRef) -> Option<i32> {
    let element = frame.cast::<HtmlIFrameElement>()?.content_document()?.query_selector("yarn-playground").ok()??;
    Some(element.shadow_root()?.query_selector(".frame").ok()??.get_bounding_client_rect().height().ceil() as i32)
}
