//! The message about the last change, or about why it was refused.

use yew::prelude::*;

use super::Props;
use super::widgets::{Icon, button, buttons, icon_button, message, note};
use crate::controller::Command;
use crate::controller::views::NoticeView;
use crate::ui::Sender;

#[component]
pub fn Notice(Props { view, send }: &Props<NoticeView>) -> Html {
    html! {
        <div class={classes!("notice", view.is_error.then_some("error"))} role={if view.is_error { "alert" } else { "status" }}>
            <div>
                <strong>{ &view.title }</strong>
                if !view.details.is_empty() {
                    <ul tabindex="0">{ for view.details.iter().map(|detail| html!(<li>{ message(detail) }</li>)) }</ul>
                }
                { note(&view.left_out) }
                if let Some(repair) = &view.repair { { repair_offer(send, repair) } }
            </div>
            { buttons(send, &view.buttons) }
            { icon_button(Icon::Close, "Dismiss", send.on(Command::Dismiss)) }
        </div>
    }
}

pub fn repair_offer(send: &Sender, repair: &str) -> Html {
    html!(<p class="repair"><span>{ message(repair) }</span>{ button("Repair and load", send.on(Command::Repair)) }</p>)
}
