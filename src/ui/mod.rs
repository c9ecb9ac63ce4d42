//! The page. One component holds a [`Page`]; views are functions of it, and report what the user does as an
//! [`Intent`].

mod address;
mod alarm;
mod browser;
mod component;
mod diagrams;
mod examples;
mod forms;
mod host;
mod inspector;
mod keys;
mod local_storage;
mod page;
mod views;

use page::{Intent, LogFilter, Menu, Page};

use crate::playback::Selection;
