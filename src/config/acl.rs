//! Who may do something. Models `AccessControlList`.

use indexmap::IndexMap;

/// Each user's groups, the primary group first.
pub type Groups = IndexMap<String, Vec<String>>;

/// The one way of giving users groups that stands in a file, `core-site.xml`.
pub const STATIC_GROUPS: &str = "hadoop.user.group.static.mapping.overrides";

/// Reads `ann=dev,ops;bob=`. Models `Groups.parseStaticMapping`.
pub fn parse_static_groups(text: &str) -> Groups {
    let groups = |list: &str| list.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect();
    let users = text.split(';').filter_map(|entry| entry.split_once('='));
    users.map(|(user, list)| (user.trim().to_owned(), groups(list))).collect()
}

#[derive(Clone, Debug, PartialEq)]
pub enum Acl {
    Everyone,
    Only { users: Vec<String>, groups: Vec<String> },
}

impl Acl {
    /// Reads `user,user group,group`. The text is never trimmed: one space means nobody.
    pub fn parse(text: &str) -> Self {
        let (users, groups) = text.split_once(' ').unwrap_or((text, ""));
        if users.trim() == "*" || groups.trim() == "*" {
            return Self::Everyone;
        }
        let names = |list: &str| {
            list.split([',', '\n']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
        };
        Self::Only { users: names(users), groups: names(groups) }
    }

    pub fn allows(&self, user: &str, memberships: &Groups) -> bool {
        match self {
            Self::Everyone => true,
            Self::Only { users, groups } => {
                users.iter().any(|listed| listed == user)
                    || memberships.get(user).is_some_and(|own| own.iter().any(|group| groups.contains(group)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leading_space_makes_the_names_groups() {
        let groups = Groups::from([("bob".into(), vec!["ops".into()])]);
        let allowed = |acl: &str| ["ops", "bob"].map(|user| Acl::parse(acl).allows(user, &groups));
        assert_eq!(["ops", " ops", " ", " *"].map(allowed), [[true, false], [false, true], [false; 2], [true; 2]]);
    }
}
