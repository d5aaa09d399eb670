#!/usr/bin/env python3
"""Writes src/vendors/gitleaks.rs from a clone of https://github.com/gitleaks/gitleaks.

Usage: generate_vendors.py CLONE (needs Python 3.11)
"""

import subprocess
import sys
import tomllib
from pathlib import Path

# Rules of the form `name = value` begin their operator so. Labels cover them.
ASSIGNMENT = "(?:=|>|:{1,3}="
# These span several words, and have code of their own.
SPANNING = {"curl-auth-header", "curl-auth-user", "private-key"}
# What must follow a key. It would miss one at the end of a sentence.
ENDING = r"""(?:[\x60'"\s;]|\\[nr]|$)"""


def git(clone: str, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", clone, *arguments], encoding="utf-8")


def rows(config: str) -> list[str]:
    found: list[str] = []
    for rule in tomllib.loads(config)["rules"]:
        pattern: str = rule.get("regex", "").replace(ENDING, "")
        if not pattern or "path" in rule or ASSIGNMENT in pattern or rule["id"] in SPANNING:
            continue
        # A keyword that is only the vendor's name would take any hash beside that name for a key.
        keywords = [word for word in rule["keywords"] if not (word.isalpha() and len(word) > 4 and rule["id"].startswith(word))]
        if keywords:
            listed = ", ".join(f'"{word}"' for word in keywords)
            found.append(f'    Format::new(&[{listed}], {float(rule.get("entropy", 0))}, r#"{pattern}"#), // {rule["id"]}\n')
    return found


def main(clone: str) -> None:
    folder = Path(__file__).parent / "src" / "vendors"
    table = rows(git(clone, "show", "HEAD:config/gitleaks.toml"))
    (folder / "LICENSE-gitleaks").write_text(git(clone, "show", "HEAD:LICENSE"), encoding="utf-8")
    (folder / "gitleaks.rs").write_text(
        f"//! Key formats from gitleaks {git(clone, 'describe', '--tags').strip()}, under the MIT licence in `LICENSE-gitleaks`.\n"
        "//!\n//! `generate_vendors.py` writes this file. Do not edit it.\n\nuse super::Format;\n\n"
        f"#[rustfmt::skip]\npub(super) static FORMATS: [Format; {len(table)}] = [\n{''.join(table)}];\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
