//! What people type into a setting's field, turned into what Hadoop reads.

use super::CAPACITY;
use crate::model::units;

/// Takes `50%`, `8 GB` and `30 seconds` where the key wants a bare number. Anything else is for Hadoop to judge.
pub fn value_for_hadoop(key: &str, typed: &str) -> Result<String, String> {
    let (text, setting) = (typed.trim(), key.rsplit('.').next().unwrap_or(key));
    let number = text.parse::<f64>().ok();
    let percent = text.strip_suffix('%').map(str::trim_end).and_then(|digits| digits.parse::<f64>().ok());
    match setting {
        _ if text.is_empty() || text.contains("${") => Ok(typed.into()),
        "maxAMShare" | "queueMaxAMShareDefault" if number == Some(-1.0) => Ok(text.into()),
        "maximum-am-resource-percent" | "maxAMShare" | "queueMaxAMShareDefault" => {
            match percent.map(|percent| (percent * 1e4).round() / 1e6).or(number) {
                Some(share) if (0.0..=1.0).contains(&share) => Ok(share.to_string()),
                _ => Err(format!("`{text}` is not a share; write a half as `50%` or `0.5`")),
            }
        }
        "weight" | "capacity" if text.starts_with('-') => Err("it cannot be negative".into()),
        "capacity" | "maximum-capacity" | "minimum-user-limit-percent" if key.starts_with(CAPACITY) => {
            Ok(percent.map_or(typed.into(), |percent| percent.to_string()))
        }
        _ if number.is_some() => Ok(text.into()),
        _ if setting.ends_with("-mb") => units::parse_memory(text).map(|megabytes| megabytes.to_string()),
        _ if setting.ends_with("-ms") => units::parse_duration(text).map(|millis| millis.to_string()),
        _ if setting.ends_with("PreemptionTimeout") => match units::parse_duration(text)? {
            millis if millis % 1000 == 0 => Ok((millis / 1000).to_string()),
            _ => Err("Hadoop counts this in whole seconds".into()),
        },
        _ => Ok(typed.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_taken_off_and_what_nobody_means_is_refused() {
        let capacity = |setting: &str| format!("{CAPACITY}root.a.{setting}");
        for (key, typed, expected) in [
            (capacity("maximum-am-resource-percent"), "50%", Some("0.5")),
            (capacity("maximum-am-resource-percent"), "7 %", Some("0.07")),
            (capacity("maximum-am-resource-percent"), "50", None),
            ("fair.root.a.maxAMShare".into(), "-1", Some("-1")),
            ("fair.root.a.maxAMShare".into(), "120%", None),
            ("fair.root.a.weight".into(), "-1", None),
            ("fair.root.a.maxResources".into(), "50%", Some("50%")),
            ("fair.root.a.minSharePreemptionTimeout".into(), "2 minutes", Some("120")),
            (capacity("capacity"), "25%", Some("25")),
            (capacity("capacity"), "-1w", None),
            (capacity("maximum-allocation-mb"), "8 GB", Some("8192")),
            (capacity("acl_submit_applications"), " ops", Some(" ops")),
            ("yarn.nm.liveness-monitor.expiry-interval-ms".into(), "30 seconds", Some("30000")),
        ] {
            assert_eq!(value_for_hadoop(&key, typed).ok().as_deref(), expected, "{key}={typed}");
        }
    }
}
