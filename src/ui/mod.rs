//! The page. It draws the controller's views with Yew components, sends it what the user does, and does what only the
//! page's thread can: storage, the address, files and the focus.

mod address;
mod bindings;
mod browser;
mod diagrams;
mod intent;
mod keys;
mod library;
mod local_storage;
mod playground;
mod screen;
mod svg_file;
mod views;

use intent::{Intent, Menu, Sender};
