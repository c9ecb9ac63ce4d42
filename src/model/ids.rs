//! Ids, written `3` for an application, `3.1` for its attempt and `3.1.7` for a container of that attempt. Models
//! `ApplicationId`, `ApplicationAttemptId` and `ContainerId`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An application, numbered from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AppId(pub u32);

/// One try at running an application's master.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId {
    /// The application.
    pub app: AppId,
    /// Which try, from 1.
    pub number: u32,
}

/// A container. Ids sort as Hadoop's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContainerId {
    /// The attempt that the container was allocated to.
    pub attempt: AttemptId,
    /// How often the ResourceManager had restarted by then.
    pub epoch: u32,
    /// The container's place among the attempt's containers of that epoch, from 1.
    pub number: u32,
}

/// Declares an id that is a position in a list. Such an id indexes a `Vec` or a slice as a `usize` does, but cannot be
/// passed for another kind of id.
macro_rules! index_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);

        $crate::model::index_id!($name indexes Vec<T>);
        $crate::model::index_id!($name indexes [T]);
    };
    ($name:ident indexes $list:ty) => {
        impl<T> std::ops::Index<$name> for $list {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $list {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0]
            }
        }
    };
}
pub(crate) use index_id;

impl ContainerId {
    pub(crate) fn app(self) -> AppId {
        self.attempt.app
    }
}

impl fmt::Display for AppId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0)
    }
}

impl fmt::Display for AttemptId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.app, self.number)
    }
}

impl fmt::Display for ContainerId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.attempt, self.number)?;
        if self.epoch > 0 { write!(f, "e{}", self.epoch) } else { Ok(()) }
    }
}

fn parse_app(text: &str) -> Option<AppId> {
    text.parse().ok().map(AppId)
}

fn parse_attempt(text: &str) -> Option<AttemptId> {
    let (app, number) = text.split_once('.')?;
    Some(AttemptId { app: parse_app(app)?, number: number.parse().ok()? })
}

fn parse_container(text: &str) -> Option<ContainerId> {
    let (attempt, rest) = text.rsplit_once('.')?;
    let (number, epoch) = rest.split_once('e').unwrap_or((rest, "0"));
    Some(ContainerId { attempt: parse_attempt(attempt)?, epoch: epoch.parse().ok()?, number: number.parse().ok()? })
}

macro_rules! written_as_text {
    ($id:ty, $parse:ident, $expected:literal) => {
        impl FromStr for $id {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                $parse(text).ok_or_else(|| format!("`{text}` is not {}", $expected))
            }
        }

        impl Serialize for $id {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $id {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    };
}

written_as_text!(AppId, parse_app, "an application id, such as 3");
written_as_text!(AttemptId, parse_attempt, "an attempt id, such as 3.1");
written_as_text!(ContainerId, parse_container, "a container id, such as 3.1.7");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn container_ids_read_back_and_sort_by_epoch_before_number() {
        let ids: Vec<ContainerId> = ["3.1.7", "3.1.10", "3.1.2e1", "3.2.1"].map(|id| id.parse().unwrap()).into();
        assert!(ids.is_sorted());
        assert_eq!(ids[2].to_string(), "3.1.2e1");
        assert_eq!("3.1".parse::<ContainerId>().unwrap_err(), "`3.1` is not a container id, such as 3.1.7");
    }
}
