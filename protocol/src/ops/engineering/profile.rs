//! What a look at a project's files says about how it is laid out, built and tested.

use serde::{Deserialize, Serialize};

use crate::{
    Record,
    record::{Behaviour, FacetData},
    text,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub project_type: String,
    pub build_systems: Vec<String>,
    pub scanned_files: usize,
    pub scan_truncated: bool,
    pub entry_files: Vec<String>,
    pub main_modules: Vec<String>,
    pub driver_directories: Vec<String>,
    pub config_files: Vec<String>,
    pub flash_methods: Vec<String>,
    pub test_methods: Vec<String>,
    pub risks: Vec<String>,
}

impl FacetData for Profile {
    const NAME: &'static str = "profile";
    const BEHAVIOUR: Behaviour = Behaviour::hidden("get_project_memory_context");

    fn key(&self) -> Option<String> {
        Some(Self::NAME.into())
    }
}

impl Profile {
    pub fn headline(&self) -> String {
        format!("Project type: {}; build system: {}", self.project_type, self.build_system())
    }

    /// The profile in a record, as Markdown.
    pub fn page(record: &Record) -> String {
        let profile: Self = record.facet().unwrap_or_default();
        let mut page = format!(
            "# {}\n\n## First Scan\n- generated_at: {}\n- project_type: {}\n- build_system: {}\n- scanned_files: {}\n- scan_truncated: {}\n",
            record.project_name().unwrap_or_default(),
            record.updated_at,
            profile.project_type,
            profile.build_system(),
            profile.scanned_files,
            profile.scan_truncated,
        );
        let lists = [
            ("Entry Files", &profile.entry_files),
            ("Main Modules", &profile.main_modules),
            ("Driver Directories", &profile.driver_directories),
            ("Config Files", &profile.config_files),
            ("Flash Method", &profile.flash_methods),
            ("Test Method", &profile.test_methods),
            ("Potential Risks", &profile.risks),
        ];
        for (title, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
            page.push_str(&format!("\n### {title}\n"));
            page.extend(items.iter().map(|item| format!("- {}\n", text::one_line(item))));
        }
        page
    }

    fn build_system(&self) -> String {
        if self.build_systems.is_empty() { "unknown".into() } else { self.build_systems.join(", ") }
    }
}
