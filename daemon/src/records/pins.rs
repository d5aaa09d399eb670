//! Signals that are on one pin of a board.

use std::collections::BTreeMap;

use waymark_protocol::ops::engineering::Pin;

/// A warning for each pin that more than one signal is on.
pub(crate) fn clashes<'a>(pins: impl IntoIterator<Item = &'a Pin>) -> Vec<String> {
    let mut by_position: BTreeMap<_, Vec<&Pin>> = BTreeMap::new();
    for pin in pins {
        if let Some(position) = position(pin) {
            by_position.entry(position).or_default().push(pin);
        }
    }
    let warning = |sharing: Vec<&Pin>| {
        let mut signals: Vec<String> =
            sharing.iter().map(|pin| format!("{} {}", pin.peripheral, pin.signal)).collect();
        signals.sort();
        let board = Some(&sharing[0].board)
            .filter(|board| !board.is_empty())
            .map_or(String::new(), |board| format!(" of {board}"));
        format!(
            "{} share pin {}{board}. Unless they are one bus line, move one.",
            signals.join(" and "),
            sharing[0].gpio
        )
    };
    by_position.into_values().filter(|sharing| sharing.len() > 1).map(warning).collect()
}

/// The board and the pin, the same for `GPIO04`, `io4` and `4`. `None` if the signal is on no pin.
pub(crate) fn position(pin: &Pin) -> Option<(String, String)> {
    let plain = |name: &str| {
        name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
    };
    let name = plain(&pin.gpio);
    let bare = ["gpionum", "gpio", "gp", "io"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or(&name);
    let is_unconnected = ["", "nc", "na", "none", "tbd"].contains(&bare) || pin.gpio == "-1";
    (!is_unconnected).then(|| {
        (
            plain(&pin.board),
            bare.parse::<u32>().map_or_else(|_| bare.into(), |number| number.to_string()),
        )
    })
}
