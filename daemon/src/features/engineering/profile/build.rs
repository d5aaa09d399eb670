//! What kind of project it is, and how it is built, flashed and tested.

use serde_json::Value;
use waymark_protocol::{json, text};

use super::{
    listed,
    systems::{CUBE, ESP_IDF, IAR, KEIL, PLATFORMIO, system_of},
    tree::{Entry, Tree},
};

const C: &str = "C/C++";
/// These settle a project's type, and their files often lie in a subfolder.
const FIRMWARE: [&str; 4] = [ESP_IDF, KEIL, IAR, CUBE];
const HARDWARE_FOLDERS: [&str; 6] = ["bsp", "hal", "driver", "drivers", "cmsis", "sdk"];

/// Each language with its source files' extensions and its build systems.
const LANGUAGES: [(&str, &[&str], &[&str]); 6] = [
    (
        C,
        &["c", "cc", "cpp", "cxx", "h", "hpp", "s", "S", "ino"],
        &["CMake", "Make", "Meson", "Autotools", PLATFORMIO],
    ),
    ("Rust", &["rs"], &["Cargo"]),
    ("Go", &["go"], &["Go modules"]),
    ("Java", &["java", "kt"], &["Maven", "Gradle", "Ant"]),
    ("Python", &["py"], &["pyproject", "setuptools"]),
    ("Node.js", &["js", "mjs", "cjs", "jsx", "ts", "tsx"], &["npm"]),
];

pub(super) struct Build<'a> {
    pub(super) project_type: &'static str,
    pub(super) systems: Vec<&'static str>,
    pub(super) is_embedded: bool,
    /// The build files nearest to the root.
    files: Vec<&'a Entry>,
}

pub(super) fn is_source(file: &Entry) -> bool {
    LANGUAGES.iter().any(|(_, extensions, _)| extensions.contains(&file.extension()))
}

impl<'a> Build<'a> {
    pub(super) fn of(tree: &'a Tree) -> Self {
        let mut files: Vec<&Entry> =
            tree.own().filter(|file| system_of(file.name()).is_some()).collect();
        let is_firmware =
            |file: &Entry| system_of(file.name()).is_some_and(|system| FIRMWARE.contains(&system));
        let top = files.first().map_or(0, |file| file.folders().len());
        files.retain(|file| file.folders().len() <= top + if is_firmware(file) { 2 } else { 0 });
        let mut systems: Vec<&str> =
            files.iter().filter_map(|file| system_of(file.name())).collect();
        // Many ESP-IDF projects keep `sdkconfig` out of git.
        systems.extend(
            tree.read("CMakeLists.txt").contains("tools/cmake/project.cmake").then_some(ESP_IDF),
        );
        systems.sort_by_key(|system| (!FIRMWARE.contains(system), *system));
        systems.dedup();

        let sources = |extensions: &[&str]| {
            tree.own().filter(|file| extensions.contains(&file.extension())).count()
        };
        // The language that its build files are for; of several, the one with the most sources.
        let language = LANGUAGES.iter().rev().map(|(name, extensions, own)| {
            let count = sources(extensions);
            // Make drives every language, and `package.json` often holds only tools.
            let is_built = own
                .iter()
                .any(|system| systems.contains(system) && (count > 0 || *system != "Make"));
            ((is_built && count > 0, count, is_built), *name)
        });
        let language = language
            .max_by_key(|(evidence, _)| *evidence)
            .filter(|((_, count, is_built), _)| *count > 0 || *is_built);
        let language = language.map_or("unknown", |(_, name)| name);
        let has_hardware = tree
            .own()
            .any(|file| file.folder_where(|name| HARDWARE_FOLDERS.contains(&name)).is_some());
        let firmware = FIRMWARE.into_iter().find(|system| systems.contains(system));
        let is_bare_metal = systems.contains(&PLATFORMIO) || (language == C && has_hardware);
        let project_type =
            firmware.unwrap_or(if is_bare_metal { "embedded C/C++" } else { language });
        Self { project_type, systems, is_embedded: firmware.is_some() || is_bare_metal, files }
    }

    /// Whether two build systems could each build the same sources.
    pub(super) fn has_rivals(&self) -> bool {
        let count =
            |group: &[&str]| group.iter().filter(|system| self.systems.contains(system)).count();
        // ESP-IDF builds with CMake, and the others generate their Makefile.
        let native = count(&[KEIL, IAR, PLATFORMIO, "Meson", "Autotools"])
            + count(&[ESP_IDF, "CMake"]).min(1);
        native > 1 || count(&["Maven", "Gradle", "Ant"]) > 1
    }

    pub(super) fn flash_methods(&self, tree: &Tree) -> Vec<String> {
        let keil = self.file_of(KEIL).map(|file| format!("UV4.exe -f {}", file.0));
        let fixed = [(ESP_IDF, "idf.py flash"), (PLATFORMIO, "pio run -t upload")];
        let fixed = fixed
            .into_iter()
            .filter(|(system, _)| self.systems.contains(system))
            .map(|(_, command)| command.into());
        listed(fixed.chain(keil).chain(self.make_target(tree, "flash")))
    }

    pub(super) fn test_methods(&self, tree: &Tree) -> Vec<String> {
        let has = |system: &str| self.systems.contains(&system);
        let says = |system: &str, words: &[&str]| {
            self.file_of(system)
                .map(|file| tree.read(&file.0))
                .is_some_and(|text| words.iter().any(|word| text.contains(word)))
        };
        let has_file = |name: &str| tree.files.iter().any(|file| file.name() == name);
        let has_tests = |extension: &str| {
            tree.files.iter().any(|file| file.is_test() && file.extension() == extension)
        };
        let names_pytest = ["pyproject.toml", "setup.cfg", "tox.ini"]
            .iter()
            .any(|file| tree.read(file).contains("pytest"));
        let commands = [
            (has("Cargo"), "cargo test"),
            (has("Go modules") && has_tests("go"), "go test ./..."),
            (
                has("Maven") && has_tests("java"),
                if has_file("mvnw") { "./mvnw test" } else { "mvn test" },
            ),
            (
                has("Gradle") && (has_tests("java") || has_tests("kt")),
                if has_file("gradlew") { "./gradlew test" } else { "gradle test" },
            ),
            (
                has_tests("py")
                    && (names_pytest || has_file("conftest.py") || has_file("pytest.ini")),
                "pytest",
            ),
            (says("CMake", &["enable_testing", "ENABLE_TESTING", "include(CTest)"]), "ctest"),
            (
                has("Autotools")
                    && tree.read("Makefile.am").lines().any(|line| line.starts_with("TESTS")),
                "make check",
            ),
            (has(PLATFORMIO) && has_tests("cpp"), "pio test"),
        ];
        let commands = commands
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, command)| command.to_owned());
        let manifest = self
            .file_of("npm")
            .and_then(|file| json::parse::<Value>(tree.read(&file.0).as_bytes()).ok());
        let script = manifest
            .as_ref()
            .and_then(|manifest| manifest["scripts"]["test"].as_str())
            .filter(|script| !script.contains("no test specified"));
        let script = script.map(|script| format!("npm test ({})", text::preview(script, 100)));
        let make =
            ["test", "check"].into_iter().filter_map(|target| self.make_target(tree, target));
        let folders = tree
            .files
            .iter()
            .filter(|file| file.vendored_in().is_none())
            .filter_map(Entry::test_folder);
        listed(
            commands.chain(script).chain(make).chain(
                listed(folders.map(|folder| format!("tests in {folder}/"))).into_iter().take(4),
            ),
        )
    }

    fn file_of(&self, system: &str) -> Option<&Entry> {
        self.files.iter().copied().find(|file| system_of(file.name()) == Some(system))
    }

    fn make_target(&self, tree: &Tree, target: &str) -> Option<String> {
        let defines = |line: &str| {
            let rule = line
                .split_once(':')
                .filter(|(_, rest)| !rest.starts_with('=') && !line.starts_with(['\t', '#']));
            rule.is_some_and(|(targets, _)| targets.split_whitespace().any(|name| name == target))
        };
        tree.read(&self.file_of("Make")?.0).lines().any(defines).then(|| format!("make {target}"))
    }
}
