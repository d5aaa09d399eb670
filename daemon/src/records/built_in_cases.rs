//! The troubleshooting cases that every store knows. Their keywords are narrow, since two of them
//! in a prompt are enough to interrupt it.

use std::sync::LazyLock;

use waymark_protocol::{
    Record, Timestamp,
    ops::issues::{Case, Issue, IssueStatus},
};

struct BuiltIn {
    id: &'static str,
    applies_to: &'static str,
    keywords: &'static [&'static str],
    symptom: &'static str,
    cause: &'static str,
    fix: &'static str,
    checks: &'static [&'static str],
}

const CASES: [BuiltIn; 7] = [
    BuiltIn {
        id: "case-serial-crc",
        applies_to: "serial protocols",
        keywords: &["crc", "serial hmi", "modbus rtu", "rs485"],
        symptom: "Frames on a serial link fail their CRC",
        cause: "The two ends often differ in CRC variant, in byte order, or in which bytes the CRC covers.",
        fix: "Capture one frame that the other end accepts, and compute its CRC by hand before changing code.",
        checks: &[
            "Polynomial, initial value and reflection",
            "Modbus RTU sends the low byte first",
            "Whether header and length are covered",
        ],
    },
    BuiltIn {
        id: "case-serial-garbage",
        applies_to: "UART",
        keywords: &[
            "uart",
            "garbled",
            "gibberish",
            "garbage characters",
            "framing error",
            "串口",
            "乱码",
        ],
        symptom: "A serial console prints unreadable characters",
        cause: "The ends disagree on baud rate or framing, or the firmware assumes another clock than the board has.",
        fix: "Match baud rate, parity and stop bits, then compare the configured crystal frequency with the board's.",
        checks: &[
            "The monitor's baud rate",
            "The clock source",
            "A common ground and equal logic levels",
        ],
    },
    BuiltIn {
        id: "case-serial-port-denied",
        applies_to: "flashing and monitoring",
        keywords: &["could not open port", "ttyusb", "ttyacm", "port is busy"],
        symptom: "The flasher or monitor cannot open its serial port",
        cause: "Another program holds the port, or the user may not open it.",
        fix: "Close other monitors. On Linux, join the group that owns the device (often dialout) and log in again.",
        checks: &[
            "Which process has the port open",
            "The device's group",
            "Whether the port's name changed on replugging",
        ],
    },
    BuiltIn {
        id: "case-esp-download-mode",
        applies_to: "ESP32",
        keywords: &[
            "failed to connect to esp",
            "wrong boot mode",
            "no serial data received",
            "timed out waiting for packet header",
        ],
        symptom: "esptool cannot connect to the chip",
        cause: "The chip did not enter download mode, or the serial lines do not reach it.",
        fix: "Hold BOOT while resetting, and take anything else off the strapping and UART pins.",
        checks: &[
            "The boot pin's level at reset",
            "A cable that carries data",
            "TX and RX crossed",
        ],
    },
    BuiltIn {
        id: "case-brownout",
        applies_to: "ESP32",
        keywords: &["brownout", "detector was triggered"],
        symptom: "The board resets with a brownout message",
        cause: "The supply sags under a current peak, typically when the radio starts.",
        fix: "Use a stronger supply, a shorter cable or more bulk capacitance. Turning the detector off only hides it.",
        checks: &["The 3.3 V rail on a scope while the radio starts", "The regulator's rating"],
    },
    BuiltIn {
        id: "case-i2c-nack",
        applies_to: "I2C",
        keywords: &["i2c", "nack", "no ack", "sda stuck"],
        symptom: "An I2C device does not acknowledge its address",
        cause: "A 7-bit address is given where the driver wants it shifted, or the reverse; or the bus has no pull-ups.",
        fix: "Scan the bus, check which address form the driver takes, and measure that SDA and SCL idle high.",
        checks: &["The address form", "Pull-up resistors", "The device's reset and address pins"],
    },
    BuiltIn {
        id: "case-hard-fault",
        applies_to: "Cortex-M",
        keywords: &["hardfault", "hard fault", "cfsr", "hfsr", "hardfault_handler"],
        symptom: "The firmware stops in the HardFault handler",
        cause: "Usually a stack overflow, a bad pointer or an unaligned access.",
        fix: "Read CFSR and the stacked PC in the handler to find the faulting instruction before changing code.",
        checks: &[
            "Stack high-water marks",
            "CFSR, and BFAR if it is valid",
            "Casts of byte buffers to wider types",
        ],
    },
];

/// When the cases were last revised: 2026-12-25.
const REVISED_MILLIS: i64 = 1_798_156_800_000;

pub(super) static RECORDS: LazyLock<Vec<Record>> = LazyLock::new(|| {
    let revised = Timestamp::from_millis(REVISED_MILLIS);
    let owned = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect();
    let record = |case: &BuiltIn| {
        let issue = Issue {
            status: IssueStatus::Resolved,
            symptom: case.symptom.into(),
            cause: Some(case.cause.into()),
            fix: Some(case.fix.into()),
            case: Some(Case {
                keywords: owned(case.keywords),
                applies_to: case.applies_to.into(),
                checks: owned(case.checks),
                ..Case::default()
            }),
            ..Issue::default()
        };
        let mut record = Record {
            id: case.id.into(),
            text: issue.text(),
            source: "built-in".into(),
            created_at: revised,
            updated_at: revised,
            ..Record::default()
        };
        record.set_facet(&issue).ok().map(|()| record)
    };
    CASES.iter().filter_map(record).collect()
});
