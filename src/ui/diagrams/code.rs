//! Hadoop's thread and stack at the line on display, with the object at hand.

use yew::prelude::*;

use super::Canvas;
use crate::controller::views::{CodeView, FrameRow};
use crate::controller::{Command, Stride};
use crate::ui::views::widgets::message;

pub fn code(canvas: Canvas, view: &CodeView) -> Html {
    let step = |label: &'static str, title: &'static str, stride| html!(<button type="button" class="small" {title} onclick={canvas.send.on(Command::Stride(stride))}>{ label }</button>);
    let innermost = view.frames.len().saturating_sub(1);
    html! {
        <>
            <div class="toolbar">
                <h2>if let Some((name, _)) = &view.thread { { "Thread " }<code>{ name }</code> } else { { "No step is on display" } }</h2>
                { step("Step into", "The very next step, however deep", Stride::Into) }
                { step("Step over", "The next step that is not inside a method which this one calls", Stride::Over) }
                { step("Step out", "The next step after this method has returned", Stride::Out(innermost)) }
            </div>
            <div class="debugger">
                <div>
                    if let Some((_, purpose)) = &view.thread { <p class="muted">{ purpose }</p> }
                    if let Some(caveat) = &view.caveat { <p class="muted">{ caveat }</p> }
                    <ol class="stack" aria-label="Stack, outermost first">
                        for (depth, shown) in view.frames.iter().enumerate() { { frame(canvas, depth, depth == innermost, shown) } }
                    </ol>
                </div>
                <div class="objects">
                    if let Some((class, fields)) = &view.object {
                        <section>
                            <h3><code>{ class }</code></h3>
                            <dl>for (name, value) in fields { <div><dt><code>{ name }</code></dt><dd>{ message(value) }</dd></div> }</dl>
                        </section>
                    }
                    if let Some(command) = &view.command {
                        <section><h3>{ "On a real cluster" }</h3><p><code>{ command }</code></p></section>
                    }
                    if !view.log.is_empty() {
                        <section><h3>{ "Hadoop logs" }</h3>for line in &view.log { <p><code>{ line }</code></p> }</section>
                    }
                </div>
            </div>
        </>
    }
}

fn frame(
    canvas: Canvas,
    depth: usize,
    is_innermost: bool,
    FrameRow { name, sentence, url, is_new }: &FrameRow,
) -> Html {
    let current = is_innermost.then(|| format!("{depth} {name}"));
    html! {
        <li class={is_new.then_some("new")} style={format!("--depth: {depth}")} aria-current={is_innermost.then_some("step")} data-current={current}>
            <p>
                <a href={url.clone()} target="_blank" rel="noreferrer" title="Open this line of Hadoop’s source"><code>{ name }</code></a>{ " " }
                <span>{ message(sentence) }</span>
            </p>
            if !is_innermost {
                <button type="button" class="quiet small" aria-label={format!("Step out of {name}")} onclick={canvas.send.on(Command::Stride(Stride::Out(depth)))}>{ "Out" }</button>
            }
        </li>
    }
}
