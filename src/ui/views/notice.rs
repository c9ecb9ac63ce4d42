//! The message about the last change, or about why it was refused.

use yew::prelude::*;

use super::View;
use super::widgets::{Icon, button, icon_button, message, more};
use crate::playback::Pane;
use crate::ui::Intent;

const MAX_DETAILS: usize = 12;

pub fn notice(view: View) -> Html {
    let Some(notice) = &view.page.notice else { return Html::default() };
    html! {
        <div class={classes!("notice", notice.is_error.then_some("error"))} role={if notice.is_error { "alert" } else { "status" }}>
            <div>
                <strong>{ &notice.title }</strong>
                if !notice.details.is_empty() {
                    <ul>{ for notice.details.iter().take(MAX_DETAILS).map(|detail| html!(<li>{ message(detail) }</li>)) }</ul>
                    { more(notice.details.len(), MAX_DETAILS, "line") }
                }
                if let Some((what, files)) = &notice.repair {
                    <p class="repair"><span>{ message(what) }</span>{ button("Repair and load", view.on(Intent::Import(Ok(files.clone())))) }</p>
                }
            </div>
            if !notice.is_error && view.page.what_if.baseline.is_some() && view.page.tab != Pane::Compare && view.page.mode.shows(Pane::Compare) {
                { button("Compare the two runs", view.on(Intent::ShowTab(Pane::Compare))) }
            }
            if !notice.is_error && view.page.previous_plan().is_some() { { button("Undo", view.on(Intent::Undo)) } }
            { icon_button(Icon::Close, "Dismiss", view.on(Intent::Dismiss)) }
        </div>
    }
}
