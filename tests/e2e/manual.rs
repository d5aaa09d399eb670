//! The manual: its first steps work as they are written, and its links lead somewhere.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::support::files_in;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(page: &Path) -> String {
    fs::read_to_string(page).unwrap().replace("\r\n", "\n")
}

/// What a link to each of a page's headings has after its `#`.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    read(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut pages = files_in(&in_repository("docs"));
    pages.retain(|file| file.extension().is_some_and(|ending| ending == "md"));
    pages.extend(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(in_repository));
    let mut broken = Vec::new();
    for page in pages {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let links: std::collections::BTreeSet<_> = links.collect();
        for link in links.into_iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || anchors(&target).contains(&anchor.into()))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// A `console` block is run, and a `text` block is what is said with an agent. In the output that the
/// page shows, `…` stands for anything, and a short id for the one that is really printed.
#[cfg(unix)]
mod getting_started {
    use std::{collections::HashMap, net::TcpListener};

    use super::*;
    use crate::{
        hooks::Session,
        support::{
            Home, WAYMARK,
            repository::{commit, visitor},
        },
    };

    fn is_id(word: &str) -> bool {
        word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    fn ids(text: &str) -> impl Iterator<Item = &str> {
        text.split_whitespace().filter(|word| is_id(word))
    }

    fn matches(shown: &str, printed: &str) -> bool {
        let Some((start, rest)) = shown.split_once('…') else { return shown == printed };
        printed.strip_prefix(start).is_some_and(|printed| {
            let mut places = printed.char_indices().map(|(place, _)| place).chain([printed.len()]);
            places.any(|place| matches(rest, &printed[place..]))
        })
    }

    fn run(home: &Home, step: &str, real_ids: &mut HashMap<String, String>) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let with_real_ids = |text: &str, real_ids: &HashMap<String, String>| {
            ids(text).fold(text.to_owned(), |text, id| text.replace(id, &real_ids[id]))
        };
        let printed = home.pipe("sh", &["-c", &with_real_ids(command, real_ids)], "").ok();
        // A terminal is shown only the start of an id.
        let rest_of_id = regex::Regex::new("(-[0-9a-f]{4}){3}-[0-9a-f]{12}").unwrap();
        let printed = rest_of_id.replace_all(&printed, "");
        for (example, real) in ids(shown).zip(ids(&printed)) {
            real_ids.entry(example.to_owned()).or_insert_with(|| real.to_owned());
        }
        let is_as_shown = matches(with_real_ids(shown, real_ids).trim(), printed.trim());
        assert!(is_as_shown && !printed.starts_with("Nothing found"), "$ {command}\n{printed}");
    }

    #[test]
    fn its_commands_print_what_it_shows() {
        // This mirror hangs up, so the install goes on without the model.
        let mirror = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", mirror.local_addr().unwrap());
        std::thread::spawn(move || mirror.incoming().for_each(drop));
        let programs = Path::new(WAYMARK).parent().unwrap().display();
        let path = format!("{programs}:{}", std::env::var("PATH").unwrap());
        let home = Home::new().at(".claude").at("shop").with("PATH", path);
        let home = home.with("HF_ENDPOINT", address);
        home.git(&["init", "--quiet"]);
        commit(&home, "export.py", "rows = []\n", "Start");

        let page = read(&in_repository("docs/getting-started.md"));
        let mut real_ids = HashMap::new();
        for block in page.split("```").skip(1).step_by(2) {
            if let Some(said) = block.strip_prefix("text\nYou: ") {
                let (prompt, answer) = said.trim().split_once("\nAgent: ").unwrap();
                let id = "0b1c2d3e-0000-4000-8000-000000000000";
                let session = Session::new(&home, "claude-code", id);
                session.prompt(prompt);
                session.on_file("Edit", "export.py");
                session.stop(answer);
                let later = visitor(&home).prompt("add the surcharge to the invoice exporter");
                assert!(later.contains("the auditors want that"), "{later}");
            } else {
                let steps = block.strip_prefix("console\n$ ").unwrap();
                steps.split("\n$ ").for_each(|step| run(&home, step, &mut real_ids));
            }
        }
        assert_eq!(real_ids.len(), 3, "a session and two wordings of a rule");
    }
}
