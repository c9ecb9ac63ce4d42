//! The message about the last change, or about why it was refused.

use yew::prelude::*;

use super::View;
use super::widgets::{Icon, button, icon_button, message, more};
use crate::import::Repair;
use crate::playback::Pane;
use crate::ui::Intent;

const MAX_DETAILS: usize = 200;

pub fn notice(view: View) -> Html {
    let Some(notice) = &view.page.notice else { return Html::default() };
    html! {
        <div class={classes!("notice", notice.is_error.then_some("error"))} role={if notice.is_error { "alert" } else { "status" }}>
            <div>
                <strong>{ &notice.title }</strong>
                if !notice.details.is_empty() {
                    <ul tabindex="0">{ for notice.details.iter().take(MAX_DETAILS).map(|detail| html!(<li>{ message(detail) }</li>)) }</ul>
                    { more(notice.details.len(), MAX_DETAILS, "line") }
                }
                { for notice.repair.as_deref().map(|repair| offer(view, repair)) }
            </div>
            if !notice.is_error && view.page.what_if.baseline.is_some() && view.page.tab != Pane::Compare && view.page.mode.shows(Pane::Compare) {
                { button(if notice.offers_comparison { "Compare the two runs" } else { "Compare with A" }, view.on(Intent::ShowTab(Pane::Compare))) }
            }
            if !notice.is_error && view.page.can_undo() && notice.is_undoable { { button("Undo", view.on(Intent::Undo)) } }
            { icon_button(Icon::Close, "Dismiss", view.on(Intent::Dismiss)) }
        </div>
    }
}

pub fn offer(view: View, repair: &Repair) -> Html {
    let accept = view.on(Intent::Repair(Box::new(repair.clone())));
    html!(<p class="repair"><span>{ message(&repair.to_string()) }</span>{ button("Repair and load", accept) }</p>)
}
